"""Rejects the options that click would drop in silence."""

from collections import Counter

import click


class StrictGroup(click.Group):
    """A group whose commands take each value once, and none that is empty. Options with `multiple` are exempt."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Find the subcommand as click does, and then validate the options that are given to it."""
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _validate_options(
                command, click.Context(command, ctx, name, resilient_parsing=True, **command.context_settings), rest
            )
        return name, command, rest


def _validate_options(command: click.Command, context: click.Context, args: list[str]) -> None:
    """Raise `click.UsageError` if an option that takes one value is repeated, or has an empty value."""
    values, _, given = command.make_parser(context).parse_args(list(args))
    for option, times in Counter(given).items():
        if not isinstance(option, click.Option) or option.multiple or option.is_flag:
            continue
        if times > 1:
            raise click.UsageError(f"{option.opts[0]} was given {times} times, but takes only one value.", context)
        if values.get(option.name or "") == "":  # as from a shell variable that is not set
            raise click.UsageError(f"{option.opts[0]} was given an empty value.", context)
