"""The values in an OpenDocument form, as text in their places."""

from itertools import chain

from agent.sources.formats import notation
from agent.sources.formats.office.package import Element, attribute, local, remove


def fill_forms(body: Element) -> None:
    values = {}
    for control in chain.from_iterable(form for form in body.iter("{*}form")):
        if local(control) in ("checkbox", "radio"):
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            value = f"{notation.checkbox(state in ('checked', 'true'))} "
            value += attribute(control, "label")
        else:
            chosen = (one for one in control if attribute(one, "current-selected") == "true")
            value = ", ".join(attribute(option, "label") for option in chosen)
        values[attribute(control, "id")] = value or attribute(control, "current-value")
    for shape in list(body.iter("{*}control")):
        remove(shape, leaving=values.get(attribute(shape, "control"), ""))
    for field in list(body.iter("{*}fieldmark", "{*}fieldmark-start")):  # a form from Word
        settings = [(attribute(one, "name"), attribute(one, "value")) for one in field]
        entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
        if attribute(field, "type").endswith("CHECKBOX"):
            remove(field, leaving=notation.checkbox(("Checkbox_Checked", "true") in settings))
        elif entries and local(field) == "fieldmark":
            remove(field, leaving=entries[int(dict(settings).get("Dropdown_Selected", 0))])
