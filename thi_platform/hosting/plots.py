"""The models' plots, served beside the Dagster UI so that its pages can show them."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.models import read_plots


def plot_path(model_id: int | str, number: int | str) -> str:
    return f"/model-plots/{model_id}/{number}.png"


def plot_route(settings: Settings) -> Route:
    def plot(request: Request) -> Response:
        with connect(settings) as db:
            plots = dict(enumerate(read_plots(db, request.path_params["model_id"]).values()))
        png = plots.get(request.path_params["number"])
        return Response(png, media_type="image/png") if png else Response("There is no such plot.", 404)

    return Route(plot_path("{model_id:int}", "{number:int}"), plot)
