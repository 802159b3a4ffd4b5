"""`saccadia list`."""

import click

from saccadia import gymnasium_id


@click.command("list")
def command() -> None:
    """List the scenarios, policies and presets."""
    from saccadia.scenarios.registry import POLICIES, PRESET_SUMMARIES
    from saccadia.scenarios.scenario import builtin_names, load_scenario

    sections = {
        "Scenarios": {
            name: f"{load_scenario(name).description} [{gymnasium_id(name)}]"
            for name in builtin_names()
        },
        "Policies": {name: entry.summary for name, entry in POLICIES.builtin.items()},
        "Presets": PRESET_SUMMARIES,
    }
    formatter = click.HelpFormatter(max_width=120)
    for title, summaries in sections.items():
        with formatter.section(title):
            formatter.write_dl(list(summaries.items()))
    click.echo(formatter.getvalue(), nl=False)
