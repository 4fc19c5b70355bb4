"""The page's sentences as HTML. A teacher's name and an error's message stay text."""

from __future__ import annotations

from html import escape

from mtcontrol.explorer.picture import View


def key(view: View) -> str:
    """The step, and each teacher's line."""
    entries = [f"<b>After {view.step} example{'s' * (view.step != 1)}</b>"]
    for name in view.outcome.results:
        look = view.look(name)
        line = f"display:inline-block;width:26px;border-top:4px {look['dash']} {look['colour']}"
        entries.append(f'<span style="{line};vertical-align:middle"></span> {escape(name)}')
    spaced = "".join(f'<span style="margin-right:22px">{entry}</span>' for entry in entries)
    return f'<div style="font-size:15px">{spaced}</div>'


def notice(messages: list[str]) -> str:
    """What there is to say of a setting."""
    box = "background:#fff4e5;border-left:4px solid #D55E00;padding:6px 10px;font-size:14px"
    return f'<div role="status" style="{box}">{"<br>".join(map(escape, messages))}</div>'
