"""The ways in from the window: opening, pasting, and changing how the open file is read."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from mlstudio.analyses import data as data_steps
from mlstudio.analyses.cohorts import WHAT_OPENS, are_named_as_cohorts
from mlstudio.analyses.names_at_hand import with_names
from mlstudio.analyses.source import has_same_samples, loaded
from mlstudio.core.messages import InputError, Notice, Reply
from mlstudio.core.notices import Action, NoticeKind
from mlstudio.gui.documents.opening import open_project, open_source
from mlstudio.gui.documents.recent import Recent
from mlstudio.gui.importing.cohorts import open_cohorts
from mlstudio.gui.importing.groups_dialog import GroupsDialog
from mlstudio.gui.importing.join_dialog import JoinDialog
from mlstudio.gui.importing.layout_dialog import LayoutDialog
from mlstudio.gui.importing.sequences_dialog import SequencesDialog
from mlstudio.gui.tasks.notices import buttons_for
from mlstudio.gui.tasks.session import OPENING, BackgroundTask, Remedy, Session
from mlstudio.project.data import DataSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.project import starting
from mlstudio.project.remedies import ON_SOURCE, answered
from mlstudio.readers.fasta import is_fasta_file
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.storage.names import is_project_file


def open_files(parent: QWidget, session: Session, paths: Sequence[str | Path]) -> None:
    """Of two or three files, the smallest is the sample sheet. FASTA files hold a class each."""
    if projects := [path for path in paths if is_project_file(path)]:
        if len(paths) > 1:
            raise InputError("A project holds its own data. Open it by itself.")
        path = Path(Source.of(projects[0]).path)
        session.replacing_asked.emit(partial(open_project, session, path))
        return
    if samples := Source.of_samples(paths):
        session.replacing_asked.emit(partial(_open, parent, session, samples))
        return
    files = sorted(map(Source.of, paths), key=lambda source: source.stamp[0])
    if fastas := [file for file in files if is_fasta_file(file.path)]:
        files = [*(file for file in files if file not in fastas), Source.of_classes(fastas)]
    if len(files) == 3 and not fastas:
        session.replacing_asked.emit(partial(open_cohorts, parent, session, files[1:], files[0]))
        return
    if len(files) > 2:
        raise InputError(f"These are too many files to tell apart. {WHAT_OPENS}")
    *sheet, table = files
    open_it = partial(_open, parent, session, replace(table, samples=sheet[0]) if sheet else table)
    if not fastas and are_named_as_cohorts(files):
        session.replacing_asked.emit(
            partial(open_cohorts, parent, session, files, if_unalike=lambda _: open_it())
        )
    elif session.is_open and not sheet and table.name.lower().endswith(".cls"):
        _join(parent, session, table)
    else:
        session.replacing_asked.emit(open_it)


def choose_folder(parent: QWidget, session: Session) -> None:
    start, title = str(QSettings().value("folder", "")), "Open a folder with a file for each sample"
    if folder := QFileDialog.getExistingDirectory(parent, title, start):
        open_files(parent, session, [folder])


def open_recent(parent: QWidget, session: Session, recent: Recent) -> None:
    if not (recent.sheet or recent.new):
        open_files(parent, session, recent.data)
        return
    source = Source.of_samples(recent.data) or Source.of_classes(list(map(Source.of, recent.data)))
    source = replace(source, samples=next(map(Source.of, recent.sheet), None))
    # The training data are of use without them.
    new = Source.of(*recent.new) if recent.new and all(map(Path.exists, recent.new)) else None
    session.replacing_asked.emit(partial(_open, parent, session, source, new))


def paste(parent: QWidget, session: Session) -> None:
    copied = QApplication.clipboard().mimeData() or QMimeData()
    if files := [url.toLocalFile() for url in copied.urls() if url.isLocalFile()]:
        open_files(parent, session, files)
        return
    cells = copied.text()
    if len(cells.strip().splitlines()) < 2:
        raise InputError(
            "There is no table to paste. Copy cells in a spreadsheet, with the header."
        )
    path = Path(tempfile.mkdtemp(dir=session.scheduler.folder)) / "Pasted table"
    path.write_bytes(cells.encode(errors="replace"))
    session.replacing_asked.emit(partial(_open, parent, session, Source.of(path)))


def show_layout(parent: QWidget, session: Session) -> None:
    source = session.project.data.source
    read = session.result(loaded(source))
    if read and source.samples and not (read.layout and read.layout.values):
        source = source.corrected(turned=read.turned)  # The sheet may be what settled this.

    def use(corrected: Source) -> None:
        if read and corrected.corrections.turned not in (None, read.turned):
            corrected = corrected.alone()
        _change(parent, session, "Correct the layout", corrected)

    LayoutDialog(parent, session, source, use).open()


def add_sample_sheet(parent: QWidget, session: Session) -> None:
    start = str(QSettings().value("folder", ""))
    path, _ = QFileDialog.getOpenFileName(parent, "Add a sample sheet or label file", start)
    if path:
        _join(parent, session, Source.of(path))


def name_groups(parent: QWidget, session: Session) -> None:
    use = partial(_change, parent, session, "Name the groups")
    GroupsDialog(parent, session, session.project.data.source, use).open()


def choose_sequence_features(parent: QWidget, session: Session) -> None:
    source = session.project.data.source
    if read := session.result(loaded(source)):
        use = partial(_change_features, session, read)
        SequencesDialog(parent, session, source, read, use).open()


def add_classes(parent: QWidget, session: Session) -> None:
    start, source = str(QSettings().value("folder", "")), session.project.data.source
    if paths := QFileDialog.getOpenFileNames(parent, "Add a FASTA file per class", start)[0]:
        files = Source.of_classes([source.file, *map(Source.of, paths)])
        more = replace(files, sequences=source.sequences)
        session.replacing_asked.emit(partial(_open, parent, session, more))


def remedies(parent: QWidget, session: Session, notice: Notice) -> Sequence[Remedy]:
    """The buttons under a notice about the file."""
    source = session.project.data.source

    def change(action: Action) -> None:
        _change(parent, session, action.value, ON_SOURCE[action](source, notice))

    def use_sequences() -> None:
        if read := session.result(loaded(source)):
            used = replace(source, sequences=replace(source.sequences, column=notice.columns[0]))
            _change_features(session, read, used)

    def give(answer: Reply) -> None:
        _change(parent, session, answer.label, answered(session.project, answer).data.source)

    handlers: dict[Action, Callable[[], object]] = {
        **{action: partial(change, action) for action in ON_SOURCE},
        **{action: partial(act, parent, session) for action, act in _DIALOGS.items()},
        Action.USE_SEQUENCES: use_sequences,
    }
    if source.samples:
        handlers[Action.SEE_MATCHES] = partial(_show_join, parent, session, source)
    answers = notice.answers if notice.kind in _ASKED_OF_THE_FILE else ()
    return [*(Remedy(x.label, partial(give, x)) for x in answers), *buttons_for(notice, handlers)]


_ASKED_OF_THE_FILE = (NoticeKind.MAY_BE_TURNED, NoticeKind.OTHER_SHAPE, NoticeKind.WORDY_ROW)
_DIALOGS: dict[Action, Callable[[QWidget, Session], None]] = {
    Action.CORRECT_LAYOUT: show_layout,
    Action.ADD_SHEET: add_sample_sheet,
    Action.NAME_GROUPS: name_groups,
    Action.CHANGE_GROUPS: name_groups,
    Action.ADD_CLASS: add_classes,
    Action.RENAME_CLASSES: choose_sequence_features,
}


def _open(parent: QWidget, session: Session, source: Source, new: Source | None = None) -> None:
    use = partial(_open, parent, session, new=new)
    layout = Remedy(
        Action.CORRECT_LAYOUT.value,
        lambda: LayoutDialog(parent, session, source.renewed(), use).open(),
    )
    unfolded = replace(source, sequences=replace(source.sequences, folding=False))
    plain = replace(source, sequences=replace(source.sequences, column=""))
    mend = [
        *([] if is_fasta_file(source.path) else [layout]),
        Remedy(Action.SKIP_FOLDING.value, partial(use, unfolded), Action.SKIP_FOLDING),
        Remedy(Action.SKIP_SEQUENCES.value, partial(use, plain), Action.SKIP_SEQUENCES),
    ]
    if source.samples:
        sheet = Remedy(
            "Check the sheet…", lambda: JoinDialog(parent, session, source.renewed(), use).open()
        )
        mend.append(sheet)
    open_source(session, source, mend, new=new)


def _join(parent: QWidget, session: Session, sheet: Source) -> None:
    """The user is asked only where something is in doubt."""
    source = replace(session.project.data.source, samples=sheet, aliases=())

    def ask(_: object = None) -> None:
        _show_join(parent, session, source)

    def use(read: Loaded) -> None:
        if read.join and read.join.columns and not (read.join.near or read.join.unmatched):
            _change(parent, session, "Change the sample sheet", source)
        else:
            ask()

    session.task_asked.emit(
        BackgroundTask(f"Reading {sheet.name}", loaded(source), use, (), OPENING, ask)
    )


def _show_join(parent: QWidget, session: Session, source: Source) -> None:
    use = partial(_change, parent, session, "Change the sample sheet")
    JoinDialog(parent, session, source, use).open()


def _model_after(
    session: Session, data: DataSettings, before: Loaded, after: Loaded
) -> ModelSettings:
    """A learner that the user has left alone follows the data."""
    model, usual = session.project.model, starting(session.project.data, before).model
    if model.classifier != usual.classifier:
        return model
    return replace(model, classifier=starting(data, after).model.classifier)


def _change_features(session: Session, before: Loaded, source: Source) -> None:
    def show(after: Loaded) -> None:
        data = session.project.data
        roles = session.result(data_steps.roles(data))
        is_renamed = source.classes != data.source.classes
        if is_renamed and roles and roles.positive in data.source.classes:
            data = data.with_roles(positive=roles.positive)  # It stays so under any name.
        data = data.with_other_features(source, before, after)
        model = _model_after(session, data, before, after)
        session.edit("Change the sequence features", data=data, model=model)

    session.run(f"Reading {source.name}", loaded(source), show, slot=OPENING)


def _change(parent: QWidget, session: Session, text: str, source: Source) -> None:
    """Read the open file in another way. Settings stay if its rows and columns do."""
    data = session.project.data
    before = session.result(loaded(data.source))

    def show(fresh: DataSettings) -> None:
        after = session.result(loaded(source))
        assert after
        if before and source.stamp == data.source.stamp and has_same_samples(before, after):
            changed = replace(session.project.data, source=source)
            if after.descriptive != before.descriptive:
                changed = changed.with_roles(outcome=None, positive=None)
            session.edit(text, data=changed, model=_model_after(session, changed, before, after))
        else:
            session.open(starting(fresh, after), text)

    mend = [Remedy("Do without the sheet", partial(_change, parent, session, text, source.alone()))]
    doing, mend = f"Reading {source.name}", mend if source.samples else []
    session.run(doing, with_names(source), show, mend, OPENING)
