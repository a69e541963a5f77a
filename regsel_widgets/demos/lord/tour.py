"""The guided tour of Lord's paradox: each step asks for a prediction, then shows the answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import ipywidgets as w

from regsel_widgets.analyses.lord import LordsParadox
from regsel_widgets.demos.lord.simulation import Scenario
from regsel_widgets.widgets.parts import Text, button, row, show_if

# Lord's story, from which each step starts.
START: Mapping[str, Any] = {
    "origin": "existing",
    "gap": 8.0,
    "correlation": 0.6,
    "effect": 0.0,
    "n": 100,
    "exact": True,
    "layers": (),
    "panel": "estimates",
}


@dataclass(frozen=True)
class Step:
    """After the prediction, `reveal` is applied and the student may move the `free` slider.

    The texts are filled in by `words`, and hold at every setting of that slider.
    """

    title: str
    question: str
    choices: tuple[str, ...]
    answer: int
    explanation: str
    free: str
    setup: Mapping[str, Any] = field(default_factory=dict)
    reveal: Mapping[str, Any] = field(default_factory=dict)
    hides_results: bool = True


_WHO = ("Statistician 1", "Statistician 2", "Both", "Neither")

STEPS = (
    Step(
        title="The paradox",
        question="{story} Neither group's mean changes: both crosses lie on the line of no change. "
        "Take one {member} from each group, with the same {before}. Which would you expect to have "
        "the higher {after}?",
        choices=("The one among the {first}", "No difference", "The one among the {second}"),
        answer=2,
        reveal={"layers": ("regression",)},
        explanation="The {member}s tend to drift back towards their own group's mean, so the "
        "two regression lines lie {ancova} apart, although neither mean moved. Statistician 2 "
        "takes that distance for an effect. Now slide the baseline gap to 0 and back.",
        free="gap",
    ),
    Step(
        title="Regression to the mean",
        question="Statistician 2 finds {ancova}, and nothing has any effect. Suppose that "
        "{before} and {after} correlated 0.9 within a group, in place of 0.6. What would happen to "
        "that estimate?",
        choices=("It would grow", "It would stay", "It would shrink"),
        answer=2,
        setup={"layers": ("regression",)},
        reveal={"correlation": 0.9},
        explanation="The higher the correlation, the less each {member} drifts to the mean, and "
        "the closer the lines lie to the line of no change. At {correlation:g}, the estimate is "
        "(1 − {correlation:g}) × {gap} = {ancova}. Now move the correlation yourself.",
        free="correlation",
        hides_results=False,
    ),
    Step(
        title="Backwards in time",
        question="Statistician 2 says that the {second} gained on the {first}. Now run the same "
        "regression backwards in time. At the same {after}, which group would you expect to have "
        "had the higher {before}?",
        choices=("The {first}", "No difference", "The {second}"),
        answer=2,
        setup={"layers": ("regression",)},
        reveal={"layers": ("reverse", "major_axis")},
        explanation="Forwards, the {second} seem to gain {ancova}. Backwards, they start {reverse} "
        "higher, so they seem to lose as much: this is the regression paradox. The major axes "
        "treat both measurements alike, and lie on the line of no change. Now try other gaps.",
        free="gap",
        hides_results=False,
    ),
    Step(
        title="Assigned by baseline",
        question="So far statistician 1 was right. Here is a new study. {story} The true effect "
        "is 0. Over 1,000 such studies, whose estimates will centre on it?",
        choices=_WHO,
        answer=1,
        setup={"origin": "baseline", "panel": "truth"},
        reveal={"layers": ("regression",)},
        explanation="Both groups come from one population, so both drift towards its mean and "
        "the gap narrows by itself. Statistician 1 counts that as part of the effect, and "
        "statistician 2 allows for it. Now move the true effect, and see who stays on it.",
        free="effect",
    ),
    Step(
        title="Randomised",
        question="One more study. {story} The true effect is 0. Over 1,000 such studies, whose "
        "estimates will centre on it?",
        choices=_WHO,
        answer=2,
        setup={"origin": "random", "exact": False, "panel": "truth"},
        reveal={"layers": ("regression",)},
        explanation="On average the groups start level, so there is no gap to disagree about. "
        "The arithmetic was the same in all three studies: how the groups came about decided who "
        "was right. Now move the group size: it changes the spread, not the centre.",
        free="n",
    ),
)


def words(scenario: Scenario, found: LordsParadox) -> dict[str, object]:
    """What the steps' texts refer to."""
    study = found.study
    return {
        "story": scenario.story.openings[scenario.origin],
        "member": scenario.story.member,
        "correlation": scenario.correlation,
        "before": study.names[0],
        "after": study.names[1],
        "first": study.levels[0],
        "second": study.levels[1],
        "gap": study.amount(found.baseline_gap),
        "ancova": study.amount(found.ancova),
        "reverse": study.amount(found.reverse),
    }


class Tour(w.VBox):
    """`update` hears the new `step` or `prediction`. Step 0 is outside the tour."""

    def __init__(self, update: Callable[..., object]) -> None:
        self._step = 0
        self.heading, self.text = Text(style="heading"), Text()
        self.choices = [button("") for _ in range(max(len(step.choices) for step in STEPS))]
        self.back, self.next, self.leave = button("Back"), button("Next"), button("Leave the tour")
        self.next.button_style = "primary"
        for index, choice in enumerate(self.choices):
            choice.on_click(partial(lambda index, _: update(prediction=index), index))
        self.back.on_click(lambda _: update(step=self._step - 1))
        self.next.on_click(lambda _: update(step=(self._step + 1) % (len(STEPS) + 1)))
        self.leave.on_click(lambda _: update(step=0))
        self.heading.layout.flex = "1"
        self._answers = row(*self.choices)
        top = row(self.heading, self.back, self.next, self.leave)
        super().__init__([top, self.text, self._answers], _dom_classes=["rw-callout"])

    def show(self, number: int, prediction: int | None, words: Mapping[str, object]) -> None:
        self._step, step = number, STEPS[number - 1]
        choices = [choice.format_map(words) for choice in step.choices]
        self.heading.show(f"Step {number} of {len(STEPS)}: {step.title}")
        for index, choice in enumerate(self.choices):
            choice.description = choices[index] if index < len(choices) else ""
            show_if(choice.description, choice)
        show_if(prediction is None, self._answers)
        show_if(number < len(STEPS), self.leave)
        self.back.disabled, self.next.disabled = number == 1, prediction is None
        self.next.description = "Next" if number < len(STEPS) else "Explore freely"
        if prediction is None:
            self.text.show(step.question.format_map(words))
            return
        right = choices[step.answer]
        mark = f"✓ You predicted rightly: “{right}”."
        if prediction != step.answer:
            mark = f"✗ You predicted “{choices[prediction]}”, but the answer was “{right}”."
        self.text.show(mark, step.explanation.format_map(words))
