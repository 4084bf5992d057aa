"""The t-SNE map."""

from mlstudio.figures.views import exploring
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.panel_parts.batch_switch import BatchSwitch
from mlstudio.gui.panels.explore.page import ExplorePage, Styling
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import titled
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project


class TsnePage(ExplorePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas, self.styling = Canvas(session), Styling(session)
        self.batches = BatchSwitch(session)
        slide = session.setter("explore.perplexity", "Change perplexity")
        self.perplexity = Slider(slide, 2, 100, whole=True)
        help = "About how many neighbours each sample keeps close."
        perplexity = titled("Perplexity", self.perplexity, help)
        self.lay_out(self.canvas, perplexity, *self.styling.controls, self.batches.box)

    def draw(self, project: Project, ask: Ask) -> None:
        self.perplexity.set_value(project.explore.perplexity)
        self.styling.follow(project, ask)
        self.batches.follow(project, ask)
        self.canvas.show_figure(exploring.tsne(project, ask))
