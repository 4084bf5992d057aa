"""The t-SNE map."""

from mlstudio.analyses import data, explore
from mlstudio.figures.explore.scatter import scatter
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
        asked = project.explore.perplexity
        self.perplexity.set_value(asked)
        rows = ask(data.dataset(project.data)).rows
        colouring, outlined = self.styling.colourings(project, ask, rows)
        self.batches.follow(project, ask)
        found = ask(explore.embedding(project.data, asked, project.seed))
        mapped = found.positions
        remark = (
            "Neighbours are alike, but the sizes of groups and the gaps between them mean little."
        )
        if len(mapped) < len(rows):
            remark += f" A random {len(mapped):,} of {len(rows):,} samples."
        if found.perplexity < asked:
            remark += f" So few samples allow a perplexity of {found.perplexity:.2g} at most."
        x, y = found.points.T
        figure = scatter(
            *(x, y, rows[mapped], ("t-SNE 1", "t-SNE 2"), colouring.of(mapped)),
            ellipses=outlined and outlined.of(mapped),
            remark=remark,
        )
        self.canvas.show_figure(self.batches.captioned(figure))
