"""The models' plots, served beside the Dagster UI so that its pages can show them."""

import io

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.models import read_plots

# The UI cuts off what is wider than its table of metadata.
_ROOM_PX = (400, 400)


def plot_path(model_id: int | str, number: int | str) -> str:
    return f"/model-plots/{model_id}/{number}.png"


def _shrunk(png: bytes) -> bytes:
    from PIL import Image

    small = io.BytesIO()
    with Image.open(io.BytesIO(png)) as image:
        image.thumbnail(_ROOM_PX)
        image.save(small, "png")
    return small.getvalue()


def plot_route(settings: Settings) -> Route:
    def plot(request: Request) -> Response:
        with connect(settings) as db:
            plots = dict(enumerate(read_plots(db, request.path_params["model_id"]).values()))
        png = plots.get(request.path_params["number"])
        if not png:
            return Response("There is no such plot.", 404)
        return Response(_shrunk(png) if "small" in request.query_params else png, media_type="image/png")

    return Route(plot_path("{model_id:int}", "{number:int}"), plot)
