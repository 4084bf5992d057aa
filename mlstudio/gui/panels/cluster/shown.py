"""The clustering that the dock's parts all draw."""

from collections.abc import Hashable
from typing import Any

from mlstudio.core.arrays import Ints
from mlstudio.core.clustering.methods import K
from mlstudio.core.parameters import fix
from mlstudio.figures.clustering.scatter import Members
from mlstudio.figures.views.exploring import Shown as Shown
from mlstudio.gui.tasks.session import Session
from mlstudio.project.project import Project


def change(session: Session, text: str, *, dragging: bool = False, **changes: Any) -> None:
    session.edit(text, dragging=dragging, clustering=session.project.clustering.afresh(**changes))


def followed(project: Project) -> Hashable:
    edits = project.model.playground if project.model.playground.dock == "Cluster" else None
    return project.data, project.clustering, project.seed, edits


def choose_k(session: Session, k: int, *, dragging: bool = False) -> None:
    fixed = fix([K], session.project.clustering.fixed, K.name, k)
    change(session, "Change the number of clusters", dragging=dragging, fixed=fixed)


def select(session: Session, members: Members, points: Ints, *, add: bool = False) -> None:
    if members.rows is not None:
        session.select(members.rows[points], add=add)
    elif members.names is not None:
        session.select_features([members.names[point] for point in points.tolist()], add=add)
