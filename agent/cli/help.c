#include "agent/cli/help.h"

#include "agent/cli/table.h"

#define HELP_COLUMN 24

void help_list(struct output *out)
{
	buf_adds(&out->text,
		 "usage: skilltrail COMMAND [OPTION...] [ARGUMENT...]\n\n"
		 "Records every change to your agents' skills, and where "
		 "each line came from.\n");
	for (const struct command_group *g = command_groups; g->title; g++) {
		buf_addc(&out->text, '\n');
		output_line(out, BOLD, "%s:", g->title);
		for (const struct command *const *c = g->commands; *c; c++)
			output_line(out, PLAIN, "  %-11s  %s", (*c)->name,
				    (*c)->summary);
	}
	buf_adds(&out->text,
		 "\nStart with 'skilltrail setup'. For more, see 'skilltrail "
		 "COMMAND --help'\nand 'man skilltrail'.\n");
}

static void describe_flag(const struct flag *f, struct buf *text)
{
	char letter[] = { '-', f->letter, ',', '\0' };
	char *usage =
		xformat("  %3s --%s%s%s", f->letter ? letter : "", f->name,
			f->value ? " " : "", f->value ? f->value : "");
	bool fits = strlen(usage) + 2 <= HELP_COLUMN;

	if (!fits)
		buf_addf(text, "%s\n", usage);
	buf_addf(text, "%-*s%s\n", HELP_COLUMN, fits ? usage : "", f->help);
	free(usage);
}

void help_describe(const struct command *c, struct output *out)
{
	buf_addf(&out->text,
		 "usage: skilltrail %s [OPTION...]%s%s\n\n%c%s.\n\n", c->name,
		 *c->operands ? " " : "", c->operands, c->summary[0] & ~32,
		 c->summary + 1);
	for (int i = 0; i < FLAGS_ALL; i++)
		if (flag_at(c, i))
			describe_flag(flag_at(c, i), &out->text);
	if (strstr(c->operands, "SKILL"))
		buf_adds(&out->text, "\nSKILL is a name or a path, and @N "
				     "picks a version.\n");
}
