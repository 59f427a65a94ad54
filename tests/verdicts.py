"""Read the verdicts in a notebook that has run."""


def shown(cell):
    outputs = cell.get("outputs", [])
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


def verdicts(notebook):
    """The mark that each exercise got."""
    return [shown(cell)[0] for cell in notebook.cells if "cl.check(" in cell.source]
