#include "agent/cli/pack_log.h"

#include "agent/cli/cells.h"
#include "agent/cli/pack_diff.h"
#include "agent/cli/pack_operand.h"

/* So many edits, made alike with no longer pause, share one row. */
#define GROUP_MIN 5
#define GROUP_PAUSE (3 * SECOND)
/* Up to so many skills are named in a revision's row. */
#define NAMES_MAX 3

static void add_skills(struct buf *out, const struct update *u,
		       enum skill_change change)
{
	size_t count = u->counts[change], named = 0;

	if (!count)
		return;
	buf_addf(out, "%s%zu %s", out->n ? ", " : "", count,
		 skill_change_name(change));
	if (count > NAMES_MAX)
		return;
	EACH (skill, u->skills)
		if (skill->change == change)
			buf_addf(out, "%s%s", named++ ? ", " : " (",
				 updated_version(skill)->name);
	buf_addc(out, ')');
}

static void row_update(struct grid *g, const struct update *u)
{
	struct buf text = { 0 };

	grid_cell(g, DIM, "%s", output_time(u->to->time).s);
	label_revision(&text, u->to);
	grid_buf(g, YELLOW, &text);
	for (enum skill_change change = 0; change < SKILL_SAME; change++)
		add_skills(&text, u, change);
	if (!text.n)
		buf_adds(&text, "no skill changed");
	if (u->dropped.n)
		buf_addf(&text, "; DROPPED %zu local edit%s", u->dropped.n,
			 plural((int64_t)u->dropped.n));
	for (size_t i = 0; u->dropped.n <= NAMES_MAX && i < u->dropped.n; i++)
		buf_addf(&text, "%s%s@%lld%s", i ? ", " : " (",
			 u->dropped.v[i].edited.name,
			 (long long)u->dropped.v[i].edited.number,
			 i + 1 < u->dropped.n ? "" : ")");
	grid_buf(g, u->dropped.n ? RED : PLAIN, &text);
	grid_end_row(g);
}

static bool made_together(const struct version_summary *a,
			  const struct version_summary *b)
{
	return a->version->change == b->version->change &&
	       a->version->skill != b->version->skill &&
	       str_eq(a->writer.session, b->writer.session) &&
	       llabs(a->version->time - b->version->time) <= GROUP_PAUSE;
}

/* Prints edit `i`, or the group that it starts. Returns how many that took. */
static size_t row_edits(struct grid *g, const struct pack_log *l, size_t i,
			int64_t after)
{
	const struct logged_version *first = &l->edits.v[i];
	const struct version *v = first->summary.version;
	struct buf text = { 0 };
	size_t n = 1;

	while (!l->all && i + n < l->edits.n &&
	       first[n].summary.version->seq > after &&
	       made_together(&first[n - 1].summary, &first[n].summary))
		n++;
	n = n < GROUP_MIN ? 1 : n;
	grid_cell(g, DIM, "%s", output_time(v->time).s);
	grid_cell(g, DIM, "  %s",
		  v->operation			? "operation"
		  : v->change == CHANGE_REMOVED ? "removal"
						: "local edit");
	if (n > 1)
		buf_addf(&text, "%zu skills %s, ", n, version_change_name(v));
	else
		buf_addf(&text, "%s@%lld %s, +%lld -%lld, ", v->name,
			 (long long)v->number, version_change_name(v),
			 (long long)v->added, (long long)v->removed);
	format_writer(&text, &first->summary.writer);
	grid_buf(g, PLAIN, &text);
	grid_end_row(g);
	return n;
}

void pack_log_print(struct output *out, const struct pack_log *l)
{
	const struct pack_history *h = &l->history;
	struct grid g = { 0 };
	size_t update = 0, edit = 0;

	if (l->install->gone)
		output_line(out, RED, "%s  %s was uninstalled",
			    output_time(l->install->time).s, l->install->name);
	for (int64_t row = 0; row < l->rows; row++) {
		int64_t seq = update < h->updates.n
				      ? h->updates.v[update].to->seq
				      : 0;

		if (edit < h->edits.n && h->edits.v[edit].seq > seq)
			edit += row_edits(&g, l, edit, seq);
		else if (seq)
			row_update(&g, &h->updates.v[update++]);
		else
			break;
	}
	grid_print(&g, out);
}

void pack_log_encode(json_object *o, const struct pack_log *l)
{
	json_object *list;

	encode_pack_name(o, l->install);
	list = json_set_array(o, "revisions");
	EACH (u, l->history.updates) {
		json_object *item = json_add_object(list);

		encode_revision(item, u->to);
		encode_updated_skills(item, u);
		encode_dropped(item, u, false);
	}
	list = json_set_array(o, "edits");
	EACH (v, l->history.edits) {
		json_object *item = json_add_object(list);

		version_describe_name(item, v);
		json_set_time(item, "time", v->time);
	}
	version_log_encode(o, &l->versions);
}
