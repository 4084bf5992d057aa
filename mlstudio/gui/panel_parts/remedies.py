"""The buttons that act on notices about roles and preparation."""

from functools import partial

from mlstudio.core.messages import Notice, Reply
from mlstudio.core.notices import Action
from mlstudio.gui.tasks.notices import buttons_for
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.project.remedies import ON_DATA, answered


def check_samples(session: Session) -> None:
    session.change("explore", "Change the view", view="check")
    session.dock_asked.emit("Explore")


def remedies(session: Session, notice: Notice) -> list[Remedy]:

    def apply(action: Action) -> None:
        session.edit(action.value, data=ON_DATA[action](session.project.data, notice))

    def give(answer: Reply) -> None:
        session.edit(answer.label, data=answered(session.project, answer).data)

    if notice.answers:
        return [Remedy(answer.label, partial(give, answer)) for answer in notice.answers]
    handlers = {action: partial(apply, action) for action in ON_DATA}
    return buttons_for(notice, handlers | {Action.CHECK_SAMPLES: partial(check_samples, session)})
