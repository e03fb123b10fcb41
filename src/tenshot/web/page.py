"""The page: its three tabs, and what each control does."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from tenshot import TenshotError
from tenshot.web.controls import Controls
from tenshot.web.desk import Desk
from tenshot.web.status import said, under_way

THEME = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"])
STYLE = """
#head { align-items: center }
#status p { margin: 2px 0 }
#error p { color: var(--error-text-color); font-weight: 600 }
#status progress { width: 100% }
"""

Changes = dict[Any, Any]  # by component
Handler = Callable[[Changes], Iterator[Changes]]  # is given every input's value


def build(desk: Desk) -> gr.Blocks:
    with gr.Blocks(title="tenshot", analytics_enabled=False) as page:
        _Wiring(desk, Controls()).connect(page)
    return page


class _Wiring:
    def __init__(self, desk: Desk, controls: Controls) -> None:
        self.desk, self.ui = desk, controls

    def connect(self, page: gr.Blocks) -> None:
        ui = self.ui
        self._on([page.load], self.resume, [])
        self._on([ui.learn.click], self.learn, [ui.source, ui.target, ui.seconds, ui.size, ui.both])
        self._on([ui.adapt.click], self.adapt, [ui.known, ui.new, ui.minutes])
        self._on([ui.stop.click], self.stop, [])
        self._on([ui.models.input], self.choose, [ui.models])
        foreign = [ui.names.submit, ui.discriminator.change]
        self._on([ui.file.upload, *foreign], self.open, [ui.file, ui.names, ui.discriminator])
        self._on([ui.pictures.change], self.list_pictures, [ui.pictures])
        choices = [ui.strength, ui.classes, ui.attributes, ui.reverse]
        shown: list[Any] = [ui.shown, *choices]
        self._on([each.change for each in (*shown, ui.download)], self.compare, shown)
        self._on([ui.translate.click], self.translate, [ui.pictures, *choices])

    def _on(self, events: Sequence[Any], handler: Handler, inputs: Sequence[Any]) -> None:
        def explained(values: Changes | None = None) -> Iterator[Changes]:
            yield self._wrong([])
            try:
                yield from handler(values or {})
            except TenshotError as error:
                yield self._wrong([str(error)])

        gr.on(
            events,
            explained,
            set(inputs) or None,
            self.ui.outputs(),
            show_progress="hidden",
            trigger_mode="always_last" if handler == self.compare else "multiple",
            concurrency_limit=None,
            api_visibility="private",
        )

    def resume(self, _: Changes) -> Iterator[Changes]:
        yield self._model() | {self.ui.status: said(["Your pictures stay on this computer."])}
        if self.desk.busy:
            yield from self._follow()

    def learn(self, values: Changes) -> Iterator[Changes]:
        ui = self.ui
        options = {"time": values[ui.seconds], "size": values[ui.size], "both": values[ui.both]}
        self.desk.learn(values[ui.source], values[ui.target], **options)
        yield from self._follow()

    def adapt(self, values: Changes) -> Iterator[Changes]:
        ui = self.ui
        self.desk.adapt(values[ui.known], values[ui.new], time=60 * values[ui.minutes])
        yield from self._follow()

    def stop(self, _: Changes) -> Iterator[Changes]:
        self.desk.stop()
        yield {self.ui.stop: gr.update(interactive=False)}

    def choose(self, values: Changes) -> Iterator[Changes]:
        self.desk.choose(values[self.ui.models])
        yield self._model()

    def open(self, values: Changes) -> Iterator[Changes]:
        ui = self.ui
        if file := values[ui.file]:
            self.desk.open(file, values[ui.names], values[ui.discriminator])
        yield self._model() | {ui.status: said([f"Opened {Path(file).name}."] if file else [])}

    def list_pictures(self, values: Changes) -> Iterator[Changes]:
        paths = values[self.ui.pictures] or []
        choices = [(Path(path).name, path) for path in paths]
        first = next(iter(paths), None)
        yield {self.ui.shown: gr.update(choices=choices, value=first, visible=len(paths) > 1)}

    def compare(self, values: Changes) -> Iterator[Changes]:
        ui, picture = self.ui, values[self.ui.shown]
        yield {ui.results: gr.update(visible=False)}  # they were made with other choices
        if picture:
            yield {ui.slider: self.desk.compare(picture, **self._choices(values))}
        else:
            yield {ui.slider: None}

    def translate(self, values: Changes) -> Iterator[Changes]:
        ui = self.ui
        yield {ui.translate: gr.update(value="Translating...", interactive=False)}
        ready = {ui.translate: gr.update(value=ui.translate.value, interactive=True)}
        try:
            file, failures = self.desk.translate(values[ui.pictures], **self._choices(values))
        except TenshotError as error:
            file, failures = None, [str(error)]
        button = gr.update(value=file and str(file), visible=bool(file))
        yield ready | {ui.results: button} | self._wrong(failures)

    def _choices(self, values: Changes) -> dict[str, Any]:
        ui, model = self.ui, self.desk.model
        to = [values[ui.classes]] if model.translator().exclusive else values[ui.attributes]
        if model.card.labels and not any(to or []):
            raise TenshotError("Choose a label.")
        return {
            "strength": values[ui.strength],
            "to": to if model.card.labels else [],
            "reverse": values[ui.reverse] and model.card.reversible,
        }

    def _follow(self) -> Iterator[Changes]:
        ui, job, shown = self.ui, self.desk.job, None
        assert job
        yield self._running(True) | {ui.sheets[job.makes]: None}
        while True:
            job.runner.join(0.5)
            alive, sheet = job.runner.is_alive(), job.sheet
            fresh = {} if sheet is shown else {ui.sheets[job.makes]: sheet}
            notices, shown = said(map(self.desk.plain, job.notices)), sheet
            if not alive:
                break
            yield fresh | {ui.status: under_way(job) + notices}
        if job.error:
            yield self._running(False) | self._wrong([job.error]) | {ui.status: notices}
        else:
            ready = said(["The model is ready. Try it on other pictures, or download it."])
            yield fresh | self._running(False) | self._model() | {ui.status: ready + notices}

    def _running(self, running: bool) -> Changes:
        starters = {each: gr.update(interactive=not running) for each in self.ui.starters}
        return starters | {self.ui.stop: gr.update(visible=running, interactive=True)}

    def _model(self) -> Changes:
        ui, held = self.ui, self.desk.held
        if held is None:
            return {ui.download: gr.update(visible=False)}
        card, translator = held.model.card, held.model.translator()
        classes = list(card.labels) if translator.exclusive else []
        on = [] if classes else list(card.labels)
        off = [f"no-{name}" for name in on]
        first = on[:1] + off[1:] * translator.needs_every_label
        names = list(self.desk.models)
        return {
            ui.models: gr.update(choices=names, value=held.file.name, visible=True),
            ui.download: gr.update(value=str(held.file), visible=True),
            ui.classes: gr.update(
                choices=classes, value=next(iter(classes), None), visible=bool(classes)
            ),
            ui.attributes: gr.update(choices=on + off, value=first, visible=bool(on)),
            ui.reverse: gr.update(value=False, visible=card.reversible),
        }

    def _wrong(self, reasons: Sequence[str]) -> Changes:
        text = said(map(self.desk.plain, reasons), wrong=True)
        return {self.ui.error: gr.update(value=text, visible=bool(text))}
