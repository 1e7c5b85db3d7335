"""A migration and a retraining are disturbed, in the home that release 0.1.0 backed up."""

from psycopg.conninfo import make_conninfo

from tests.ops.faults.harness import LASTING, Work, database, fingerprints
from tests.upgrade.old_home import Old
from thi_platform.hosting.cluster import Cluster
from thi_platform.settings import Settings
from thi_platform.store.revisions import RELEASED, known_revisions, stored_revision

_ACTIVE = "SELECT kind, model_id FROM thi.models WHERE status = 'active'"


class Migration(Work):
    """The database must be wholly old or wholly new, with all that it held, and the next command must upgrade it."""

    table = "thi_meta.alembic_version"

    def __init__(self, folder):
        super().__init__(folder, ["migrate"])
        with self.home() as home:
            self.old = Old(make_conninfo(**Cluster(Settings(home=home)).address()))
            self.source = self.keep(home, "old")
        with self.home() as home:
            self.undisturbed(home)
            self.after = self.keep(home, "upgraded")

    def _revision(self, home):
        with database(home) as db:
            self.old.assert_whole_in(db)
            return stored_revision(db)

    def trial(self, fault, moment):
        with self.home() as home:
            finished = self.strike(fault, moment, home)
            reached = {RELEASED: "still old", known_revisions()[-1]: "upgraded"}[self._revision(home)]
            self.finish(self.start(home))
            assert self._revision(home) == known_revisions()[-1]
        return "finished" if finished else reached, 0


class Retraining(Work):
    """The published results must stand, and the next night must grade with one whole model of each kind."""

    # There the new model's row is written, and it is not yet active.
    table = "thi_data.model_plots"

    def __init__(self, folder, source):
        super().__init__(folder, ["train", "--force"], source)
        with self.home() as home:
            self.views, self.active = self._state(home)
            self.undisturbed(home)
            self.kinds = self._state(home)[1].keys()

    def _state(self, home):
        with database(home) as db:
            return fingerprints(db, LASTING), dict(db.execute(_ACTIVE))

    def trial(self, fault, moment):
        with self.home() as home:
            finished = self.strike(fault, moment, home)
            views, active = self._state(home)
            assert views == self.views
            assert self.active.keys() <= active.keys() <= self.kinds
            self.finish(self.start(home, ["run"]))
            with database(home) as db:
                assert not db.execute("SELECT FROM thi_data.runs WHERE status = 'running'").rowcount
                assert db.execute("SELECT grade FROM thi.fleet_health WHERE unit_id = 'ARCING'").fetchone() == (5,)
        return "finished" if finished else "old models" if active == self.active else "some new models", 0
