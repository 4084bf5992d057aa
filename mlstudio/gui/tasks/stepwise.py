"""A task of many steps, where each result decides what is needed next."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mlstudio.analyses.step import Ask, Refusal, Step
from mlstudio.core.messages import InputError
from mlstudio.gui.tasks.session import Session
from mlstudio.jobs.states import Done

Asked = Step[Any] | Refusal


class _Missing(Exception):
    pass


def work_through(
    session: Session,
    text: str,
    plan: Callable[[Ask], object],
    then: Callable[[tuple[Asked, ...]], object],
    slot: str = "",
) -> None:
    """Run the steps that `plan` asks for, with progress and Cancel.

    `then` gets what was asked, in order, so that a worker can go through the plan again.
    """
    known: dict[Step[Any], Any] = {}  # Kept here, since the cache may let go of the first ones.
    asked: list[Asked] = []

    def ask(step: Step[Any]) -> Any:
        if step not in known:
            if not isinstance(state := session.scheduler.state(step), Done):
                raise _Missing(step)
            known[step] = state.result
        if isinstance(result := known[step], InputError):
            asked.append(Refusal(str(result)))
            raise result
        asked.append(step)
        return result

    def carry_on(step: Step[Any], result: object) -> None:
        known[step] = result
        attempt()

    def attempt() -> None:
        asked.clear()
        try:
            plan(ask)
        except _Missing as missing:
            resume = partial(carry_on, step := missing.args[0])
            session.run(text, step, resume, slot=slot, refused=resume)
            return
        except InputError:
            pass  # The worker will meet it again, and it is then shown as any failure is.
        then(tuple(asked))

    attempt()
