#include "agent/cli/help.h"

#include "agent/cli/grid.h"
#include "agent/cli/table.h"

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

void help_describe(const struct command *c, struct output *out)
{
	struct grid g = { .indent = 2 };

	buf_addf(&out->text,
		 "usage: skilltrail %s [OPTION...]%s%s\n\n%c%s.\n\n", c->name,
		 *c->operands ? " " : "", c->operands, c->summary[0] & ~32,
		 c->summary + 1);
	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(c, i);

		if (!f)
			continue;
		grid_cell(&g, PLAIN, "%c%c%c --%s %s", f->letter ? '-' : ' ',
			  f->letter ? f->letter : ' ', f->letter ? ',' : ' ',
			  f->name, f->value ? f->value : "");
		grid_cell(&g, PLAIN, "%s", f->help);
		grid_end_row(&g);
	}
	grid_print(&g, out);
	if (strstr(c->operands, "SKILL"))
		buf_adds(&out->text, "\nSKILL is a name or a path, and @N "
				     "picks a version.\n");
}
