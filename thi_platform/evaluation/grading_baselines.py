"""The classifiers that the wide-and-deep model is compared with."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import GRADES

CLASSIFIERS = ("svm", "knn", "forest", "bagged", "boosted")
NEIGHBOURS = 5
MARGIN_PENALTY = 10


class _Neighbours(KNeighborsClassifier):
    def fit(self, X: Floats, y: Ints) -> "_Neighbours":
        self.n_neighbors = min(NEIGHBOURS, len(y))
        return super().fit(X, y)


class _SupportVectors(ClassifierMixin, BaseEstimator):
    """An RBF machine with Platt's probabilities.

    scikit-learn's own calibration needs several records of every grade, which small tables do not have.
    """

    def fit(self, X: Floats, y: Ints) -> "_SupportVectors":
        self.machine_ = SVC(C=MARGIN_PENALTY).fit(X, y)
        self.classes_ = self.machine_.classes_
        self.calibration_ = LogisticRegression(max_iter=1000).fit(self._margins(X), y)
        return self

    def predict(self, X: Floats) -> Ints:
        return self.machine_.predict(X)

    def predict_proba(self, X: Floats) -> Floats:
        return self.calibration_.predict_proba(self._margins(X))

    def _margins(self, X: Floats) -> Floats:
        return self.machine_.decision_function(X).reshape(len(X), -1)


def classifier(name: str, seed: int) -> Pipeline:
    """An unfitted pipeline that standardises its inputs. `name` is one of CLASSIFIERS."""
    estimators = {
        "svm": _SupportVectors(),
        "knn": _Neighbours(weights="distance"),
        "forest": RandomForestClassifier(random_state=seed),
        "bagged": BaggingClassifier(n_estimators=30, random_state=seed),
        "boosted": GradientBoostingClassifier(n_estimators=30, learning_rate=0.2, random_state=seed),
    }
    return make_pipeline(StandardScaler(), estimators[name])


def classify(name: str, seed: int, known: Floats, grades: Ints, unseen: Floats) -> tuple[Ints, Floats]:
    """Fit on `known` (records, inputs). Returns the grades of `unseen`, and their probabilities (records, 5)."""
    model = classifier(name, seed) if len(set(grades)) > 1 else DummyClassifier()
    model.fit(known, grades)
    probabilities = np.zeros((len(unseen), len(GRADES)))
    probabilities[:, model.classes_.astype(int) - 1] = model.predict_proba(unseen)
    return model.predict(unseen), probabilities


@threadpool_limits.wrap(limits=1)
def monotone_trees(seed: int, known: Floats, grades: Ints, unseen: Floats) -> Floats:
    """(records, 5) from boosted trees for each cut between grades, in which no worse input gives a better grade."""
    above = []
    for is_worse in (grades > grade for grade in GRADES[:-1]):
        if is_worse.all() or not is_worse.any():
            above.append(np.full(len(unseen), is_worse.mean()))
            continue
        trees = HistGradientBoostingClassifier(
            max_iter=60, max_depth=3, min_samples_leaf=5, monotonic_cst=[1] * known.shape[1], random_state=seed
        )
        above.append(trees.fit(known, is_worse).predict_proba(unseen)[:, 1])
    return -np.diff(np.minimum.accumulate(above), axis=0, prepend=1, append=0).T
