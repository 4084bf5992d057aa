"""Switches between the ways to look at the samples and features."""

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data
from mlstudio.core.outcome import SURVIVAL
from mlstudio.gui.panel_parts.page import Pages
from mlstudio.gui.panels.explore.correlations import CorrelationPage
from mlstudio.gui.panels.explore.features import ScatterPage, SpacePage
from mlstudio.gui.panels.explore.groups import GroupPage
from mlstudio.gui.panels.explore.page import ExplorePage
from mlstudio.gui.panels.explore.pca import PcaPage
from mlstudio.gui.panels.explore.sample_check import SampleCheckPage
from mlstudio.gui.panels.explore.survival import SurvivalPage
from mlstudio.gui.panels.explore.tsne import TsnePage
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.controls import Switch, stack
from mlstudio.project.project import Project

_PAGES: dict[str, tuple[type[ExplorePage], str, str]] = {
    "pca": (
        PcaPage,
        "PCA",
        "All features at once, along the directions in which samples differ most.",
    ),
    "scatter": (ScatterPage, "Two features", "One feature against another."),
    "space": (SpacePage, "Three features", "A cloud of samples that you can turn."),
    "groups": (GroupPage, "By group", "One feature compared between groups, or all as a Table 1."),
    "tsne": (TsnePage, "t-SNE", "A map on which similar samples lie close together."),
    "correlations": (CorrelationPage, "Correlations", "Which features go together."),
    "check": (SampleCheckPage, "Check the samples", "Find failed, outlying and swapped samples."),
    "survival": (SurvivalPage, "Survival", "Kaplan–Meier curves of any groups."),
}


class ExplorePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.pages = Pages(lambda view: _PAGES[view][0](session))
        options = [(key, title, help) for key, (_, title, help) in _PAGES.items()]
        self._switch = Switch(options, session.setter("explore.view", "Change the view"))
        stack(self, self._switch, self.pages.holder, grow=self.pages.holder)
        self._switch.buttons["survival"].hide()
        Watcher(session, self, self._show_page, lambda p: (p.data, p.explore.view))

    def _show_page(self, project: Project, ask: Ask) -> None:
        self._switch.set_value(view := project.explore.view)
        self.pages.show(view)
        applies = view == "survival" or ask(data.roles(project.data)).kind is SURVIVAL
        self._switch.buttons["survival"].setVisible(applies)
