"""The buttons that act on notices, and on a dock that has nothing to show."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from mlstudio.analyses.data import table
from mlstudio.analyses.source import loaded
from mlstudio.core.evaluation.schemes import Rule
from mlstudio.core.messages import Notice, Reply
from mlstudio.core.notices import Action, NoticeKind
from mlstudio.gui.importing import actions
from mlstudio.gui.panel_parts.evaluating import use_rule
from mlstudio.gui.tasks.notices import buttons_for
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import NothingToShow
from mlstudio.project.remedies import ON_DATA, answered


def check_samples(session: Session) -> None:
    session.change("explore", "Change the view", view="check")
    session.dock_asked.emit("Explore")


def remedies(session: Session, notice: Notice) -> list[Remedy]:
    before = session.project.data

    def apply(action: Action) -> None:
        session.edit(action.value, data=ON_DATA[action](before, notice))

    def give(answer: Reply) -> None:
        own, read = answered(session.project, answer).data, session.result(table(before))
        # Reading the file without a sample would move the other rows from under their settings.
        if read and notice.kind is NoticeKind.FAR_SAMPLE and answer != notice.answers[0]:
            is_far = np.isin(list(read.table.texts(0)), notice.columns)
            own = before.excluding(read.work.in_file(np.flatnonzero(is_far)))
        session.edit(answer.label, data=own)

    if notice.answers:
        return [Remedy(answer.label, partial(give, answer)) for answer in notice.answers]
    handlers = {action: partial(apply, action) for action in ON_DATA}
    return buttons_for(notice, handlers | {Action.CHECK_SAMPLES: partial(check_samples, session)})


def outcome_remedy(parent: QWidget, session: Session) -> Remedy:
    """A matrix of genes or a lone FASTA file has no column to choose: it needs another file."""
    read = session.result(loaded(session.project.data.source))
    for notice in read.notices if read else ():
        if notice.kind in (NoticeKind.NO_GROUPS, NoticeKind.ONE_CLASS):
            return actions.remedies(parent, session, notice)[0]
    return Remedy("Choose the outcome", session.choose_outcome)


def no_outcome(parent: QWidget, session: Session) -> NothingToShow:
    return NothingToShow("There is no outcome to predict yet.", outcome_remedy(parent, session))


def balancing(session: Session) -> Remedy:
    text = Action.BALANCE.value
    return Remedy(text, lambda: use_rule(session, text, Rule.BALANCED))
