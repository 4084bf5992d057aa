from importlib.metadata import version

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QTextCursor

from mlstudio.about import manual as manual_pages
from mlstudio.gui.canvas.export_dialog import FigureDialog
from mlstudio.gui.help.about import AboutDialog
from mlstudio.gui.help.manual import Manual
from mlstudio.gui.widgets.theme import DARK, apply_theme
from mlstudio.resource_files import RESOURCES


def choose(studio, text):
    (action,) = (a for a in studio.window.findChildren(QAction) if a.text() == text)
    action.trigger()


@pytest.fixture
def manual(studio, tmp_path, monkeypatch):
    (docs := tmp_path / "docs").mkdir()
    rows = "| [One](docs/one.md) | |\n| [Two](docs/two.md) | |"
    (tmp_path / "README.md").write_text(f"## Manual\n{rows}")
    (docs / "one.md").write_text("# One\n[Far](two.md#far-down) from a needle\n\n![](wide.png)")
    (docs / "two.md").write_text("# Two\n" + "hay\n\n" * 200 + "## Far down\nA\n**Needle**")
    studio.window.grab().save(str(docs / "wide.png"))
    monkeypatch.setattr(manual_pages, "SHIPPED", tmp_path)
    choose(studio, "&Manual")
    studio.test.qWaitForWindowExposed(found := studio.window.findChild(Manual))
    return found


def test_a_link_leads_to_its_heading_and_back_returns(studio, manual):
    view = manual.view
    view.setTextCursor(view.document().find("Fa"))
    studio.click(view.viewport(), view.cursorRect().center())
    assert (view.page.title, manual.contents.currentItem().text(0)) == ("Two", "Far down")
    assert view.viewport().rect().contains(view.cursorRect(view.document().find("Far down")))
    studio.press("Back", manual)
    assert (view.page.title, manual.contents.currentItem().text(0)) == ("One", "One")


def test_find_goes_through_every_page_and_round_again(studio, manual):
    reached = []
    for _ in range(3):
        studio.test.keyClicks(manual.search, "a needle" * (not reached))
        studio.test.keyClick(manual.search, Qt.Key.Key_Return)
        reached.append((manual.view.page.title, manual.view.textCursor().selectedText()))
    assert reached == [("One", "a needle"), ("Two", "A Needle"), ("One", "a needle")]
    assert len(manual.view.extraSelections()) == 1
    studio.type_in(manual.search, "thimble")
    assert "Not in the manual" in studio.texts(manual)
    assert manual.contents.topLevelItemCount() == 0


def test_a_picture_fits_the_page_and_links_follow_the_theme(studio, manual):
    view = manual.view

    def link_colour():
        return QTextCursor(view.document().find("Fa")).charFormat().foreground().color().name()

    manual.resize(700, 500)
    apply_theme(studio.app, "dark")
    try:
        studio.until(lambda: link_colour() == DARK.accent, 20)
    finally:
        apply_theme(studio.app, "light")
    assert view.document().resource(2, QUrl("wide.png")).width() == view.viewport().width() - 40


def test_about_gives_the_version_the_licences_and_the_datas_credits(studio):
    choose(studio, "&About ML Studio")
    about = studio.window.findChild(AboutDialog)
    assert f"ML Studio {version('mlstudio')}" in studio.texts(about)
    notices = about.notices.toPlainText()
    for words in ("Lesser General Public", "Palmer Station", "NumPy Developers", "media costs"):
        assert words in notices
    for words in ("No licence has been chosen", "Bruccoleri", "10.24432/C56C76", "licenses/by/4.0"):
        assert words in notices
    assert notices.count("\nbiopython ") == 2  # In the list, and over its text.


def test_the_menu_exports_the_largest_figure_that_shows(studio):
    canvas = studio.open(RESOURCES / "examples" / "iris.csv").show("Cluster").scatter.canvas
    choose(studio, "E&xport the main figure…")
    assert studio.settle().window.findChild(FigureDialog)._figure.x == canvas.printable().x
