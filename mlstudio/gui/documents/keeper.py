"""Keeps work from being lost: saving, autosave, and asking before it is closed or replaced."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from mlstudio.analyses import data
from mlstudio.core.messages import InputError
from mlstudio.core.whole_file import Unwritten, cause_of
from mlstudio.gui.documents.autosave import Autosave
from mlstudio.gui.documents.opening import Opening
from mlstudio.gui.documents.recent import Recent, files_of, named, remember
from mlstudio.gui.documents.saving import choose_target
from mlstudio.gui.tasks.faults import logged
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.jobs.states import Pending
from mlstudio.project.project import Project
from mlstudio.readers.source import Source
from mlstudio.resource_files import RESOURCES
from mlstudio.storage.names import SUFFIX
from mlstudio.storage.seen import ChangedMeanwhile, Seen
from mlstudio.storage.shelf import Copies

_AUTOSAVE_AFTER_MS, _AGAIN_AFTER_MS = 1500, 20_000
_BUTTON = QMessageBox.StandardButton
_CHANGED = "“{}” has been changed by another window or program."
Write = Callable[[Project, Any, Path, dict[Source, Source]], object]


@dataclass
class _Document:
    saved: Project | None  # As it was opened or last saved; None when it was recovered.
    file: Path | None = None
    seen: Seen = field(default_factory=Seen)
    was_saved_here: bool = False

    @property
    def is_overwritten(self) -> bool:
        """Whether what this window saved may now be nowhere else."""
        return self.was_saved_here and self.file is not None and self.seen.has_changed(self.file)


class Keeper(QObject):
    changed = Signal()  # The name, or whether there are unsaved changes.
    asked = Signal()  # A save has stopped at a question.

    def __init__(self, window: QWidget, session: Session, home: Path | None) -> None:
        super().__init__(window)
        self.asks = True
        self.autosave = Autosave(self, home)
        self.copies = Copies(session.scheduler.folder)
        self._window, self._session = window, session
        # By the data's path, since undo can bring back the project that was open before.
        self._documents: dict[str, _Document] = {}
        self._files: object = None
        self._given_up: Project | None = None  # Kept, until what replaces it has been read.
        self._waiting: list[tuple[Project, Callable[[], None]]] = []
        self._last_failure, self._saves = "", 0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._keep)
        session.changed.connect(self._project_changed)
        session.jobs_changed.connect(self._write_what_is_ready)
        session.replacing_asked.connect(self._ask_first)
        session.opening_asked.connect(self._open)

    @property
    def name(self) -> str:
        own, file = self._session.own, self._document.file
        assert own
        return file.name if file else named(files_of(own.data.source.alone()))

    @property
    def is_unsaved(self) -> bool:
        if (own := self._session.own) is None:
            return False
        saved = self._document.saved
        return saved is None or own.without_pages() != saved.without_pages()

    @property
    def must_ask(self) -> bool:
        if not self.asks or self._session.own is None:
            return False
        return self.is_unsaved or self._document.is_overwritten

    @property
    def is_writing(self) -> bool:
        return bool(self.autosave.pending or self._waiting)

    @property
    def is_saving(self) -> bool:
        return self._saves > 0

    def save(self, then: Callable[[], object] = lambda: None, *, ask_where: bool = False) -> None:
        from mlstudio.gui.documents.reporting import recorded
        from mlstudio.storage.archive import write_archive  # Not before the first paint.

        # A lesson's project is saved as a copy, and never over the user's own.
        project = recorded(self._session)
        document = _Document(None) if self._session.in_lesson else self._document
        path, kinds = None if ask_where else document.file, {SUFFIX: "ML Studio project"}
        path = path or choose_target(self._window, self._session, "", kinds, "Save the project")
        if not path:
            return

        def saved() -> None:
            document.saved, document.file, document.was_saved_here = project, path, True
            remember(Recent((path,)))
            self._project_changed()
            then()

        def replace_it() -> None:
            document.seen.note(path)
            write()

        def ask() -> None:
            text = f"{_CHANGED.format(path.name)} Replacing it would discard that work."
            keep_both = Remedy("Save under another name…", partial(self.save, then, ask_where=True))
            self.asked.emit()
            self._ask("Changed elsewhere", text, keep_both, Remedy("Replace it", replace_it))

        writer = partial(write_archive, seen=document.seen)
        write = partial(self._write, writer, project, path, saved, ask)
        write()

    def export_script(self) -> None:
        from mlstudio.export.script.files import write_script
        from mlstudio.gui.documents.reporting import recorded

        project = recorded(self._session)  # A file that is being read may replace it meanwhile.
        if path := choose_target(self._window, self._session, "analysis", {".py": "Python script"}):
            self._write(write_script, project, path, lambda: None)

    def when_safe(self, then: Callable[[], object]) -> None:
        """Call `then` once the open project may be given up, which may be never."""
        self._session.bring_back()
        if not self.must_ask:
            then()
            return
        text = f"Save your changes to “{self.name}” as a project?"
        if not self.is_unsaved:
            text = f"{_CHANGED.format(self.name)} Save the version that is open here?"
        save = partial(self.save, partial(self.when_safe, then))  # It may be changed meanwhile.
        self._ask("Unsaved changes", text, Remedy("Save", save), Remedy("Don’t save", then))

    def close(self, *, keep_unsaved: bool) -> None:
        self._timer.stop()
        if keep := keep_unsaved and self.is_unsaved:
            self._keep()
        self.autosave.close(keep=keep)

    @property
    def _document(self) -> _Document:
        project = self._session.own
        assert project
        return self._documents.setdefault(project.data.source.path, _Document(project))

    def _ask(self, title: str, text: str, keep: Remedy, give_up: Remedy) -> None:
        box = QMessageBox(self._window, text=text, textFormat=Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle(title)
        box.setStandardButtons(_BUTTON.Save | _BUTTON.Discard | _BUTTON.Cancel)
        box.button(_BUTTON.Save).setText(keep.text)
        box.button(_BUTTON.Discard).setText(give_up.text)
        box.setDefaultButton(_BUTTON.Save)
        answers = {_BUTTON.Save.value: keep.apply, _BUTTON.Discard.value: give_up.apply}
        box.finished.connect(lambda answer: answers.get(answer, lambda: None)())
        box.open()

    def _ask_first(self, read: Callable[[], object]) -> None:
        """A question that came after a slow file would catch the user at something else."""

        def agreed() -> None:
            self._given_up = (own := self._session.own) and own.without_pages()
            read()

        self._given_up = None
        if self.must_ask:
            self.when_safe(agreed)
        else:
            read()

    def _open(self, opening: Opening) -> None:
        def open_it() -> None:
            project = opening.project
            document = _Document(None if opening.leftover else project, opening.file, opening.seen)
            self._documents[project.data.source.path], self._files = document, None
            self._session.open(project, opening.text)
            if leftover := opening.leftover:  # It goes only once this window's shelf has it.
                self._keep(partial(self.autosave.discard, leftover))
            opening.then()

        own, given_up, self._given_up = self._session.own, self._given_up, None
        if own and own.without_pages() == given_up:
            self._session.bring_back()
            open_it()
        else:  # Not asked yet, or changed while the file was read.
            self.when_safe(open_it)

    def _project_changed(self) -> None:
        if self._session.in_lesson or not self._session.is_open:
            return
        project = self._session.project
        files = project.data.source, project.evaluation.test_file, project.prediction.file
        if files != self._files:  # At once: the user may go on to edit the file.
            self._files = files
            self._remember(Recent.of(project))
            self.autosave.run(partial(self.copies.keep, project), lambda _: None)
        if not self._timer.isActive():
            self._timer.start(_AUTOSAVE_AFTER_MS)
        self.changed.emit()

    def _remember(self, opened: Recent) -> None:
        ours = RESOURCES, self._session.scheduler.folder
        if not any(path.is_relative_to(folder) for path in opened.paths for folder in ours):
            remember(opened)

    def _keep(self, then: Callable[[], object] = lambda: None) -> None:
        def kept(error: BaseException | None) -> None:
            failure = _autosave_failure(error, shelf.folder.parent) if error else ""
            if not error:
                then()
            elif failure != self._last_failure:
                self._session.cautioned.emit(failure)
            self._last_failure = failure
            if error and not self._timer.isActive():
                self._timer.start(_AGAIN_AFTER_MS)

        shelf, project = self.autosave.shelf, self._session.own
        if project and self.is_unsaved:
            self.autosave.run(partial(shelf.keep, project, self.name, self.copies.of), kept)
        else:
            self.autosave.run(shelf.remove, kept)

    def _write(
        self,
        write: Write,
        project: Project,
        path: Path,
        then: Callable[[], object],
        if_changed: Callable[[], object] = lambda: None,
    ) -> None:
        """The roles are waited for. An evaluation is not: if there is none, nobody has seen it."""
        from mlstudio.storage.resolved import resolved, steps_to_resolve

        session, copies = self._session, self.copies

        def work(results: dict[Any, Any]) -> None:
            with suppress(InputError, OSError):  # The originals may do; if not, writing says so.
                copies.keep(project)
            write(project, resolved(project, results.get), path, copies.of)

        def ended(error: BaseException | None) -> None:
            self._saves -= 1
            if isinstance(error, ChangedMeanwhile):
                session.announced.emit("")
                if_changed()
            elif error:
                session.announced.emit("")
                session.cautioned.emit(f"“{path.name}” was not saved. {logged(error, 'Saving')}")
            else:
                session.announced.emit(f"Saved {path}")
                then()

        def start() -> None:
            results = {step: session.result(step) for step in steps_to_resolve(project)}
            self.autosave.run(partial(work, results), ended)

        session.announced.emit(f"Saving {path.name}…")
        self._saves += 1
        self._waiting.append((project, start))
        self._write_what_is_ready()

    def _write_what_is_ready(self) -> None:
        scheduler = self._session.scheduler
        while self._waiting:
            roles = data.roles(self._waiting[0][0].data)
            if isinstance(scheduler.state(roles), Pending):
                scheduler.want(id(self), [], [roles])  # The live worker is never busy for long.
                return
            self._waiting.pop(0)[1]()
            scheduler.want(id(self), [])


def _autosave_failure(error: BaseException, home: Path) -> str:
    if isinstance(error, OSError | Unwritten):
        cause = cause_of(error) if isinstance(error, OSError) else error.cause
        return f"Autosave cannot write to “{home}”: {cause}. Save the project somewhere else."
    return f"Autosave is not working. {logged(error, 'Autosave')}"
