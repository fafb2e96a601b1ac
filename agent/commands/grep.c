#include "agent/cli/command.h"
#include "agent/cli/matches.h"
#include "agent/pack/outside.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

#define BLIND_CAUSE "a part of the record could not be searched"

struct grep_result {
	struct item_search search;
	bool paths_only;
	struct buf in_other_case; /* a count, if nothing holds it now */
	/* Plugins' hooks and scripts that match, and folders left unread. */
	struct strings outside, unread;
};

static void search_outside(void *context, const struct outside_file *f)
{
	struct grep_result *r = context;
	const struct indicator *x = &r->search.indicator;
	struct digest hash = digest_of(f->content);

	if (indicator_is_digest(x, &hash) || indicator_in(x, f->content))
		strings_add(&r->outside, f->path);
}

static void skip_outside(void *context, const struct outside_file *f)
{
	strings_add_once(&((struct grep_result *)context)->unread, f->folder);
}

static void print_paths(struct output *out, enum colour colour,
			const char *label, const struct strings *paths)
{
	EACH (path, *paths) {
		struct buf text = { 0 };

		path_abbreviate(&text, *path);
		output_line(out, colour, "%s %s", label, buf_str(&text));
		buf_release(&text);
	}
}

static void print_summary(struct output *out, const struct item_search *s)
{
	size_t now = 0, quarantined = 0;
	struct buf text = { 0 };

	EACH (item, s->items) {
		now += item->lines.v->now;
		quarantined += item->lines.v->quarantined;
	}
	buf_adds(&text, s->items.n ? "found in " : "no match in ");
	if (s->items.n) {
		format_match_count(&text, s);
		buf_addf(&text, ": %zu now", now);
	} else {
		label_count(&text, s->searched);
	}
	if (quarantined)
		buf_addf(&text, ", %zu in quarantine", quarantined);
	if (!(s->flags & SEARCH_HISTORY))
		buf_adds(&text,
			 s->items.n ? "" : "; --history searches the past");
	else if (s->items.n)
		buf_addf(&text, ", %zu once", s->items.n - now - quarantined);
	else
		buf_adds(&text, ", in any version");
	output_line(out, s->items.n ? BOLD : PLAIN, "%s", buf_str(&text));
	buf_release(&text);
}

static void print(struct output *out, const struct grep_result *r)
{
	if (r->paths_only) {
		print_matching_paths(out, &r->search);
		EACH (path, r->outside)
			output_line(out, PLAIN, "%s", *path);
		return;
	}
	print_matches(out, &r->search, false);
	print_summary(out, &r->search);
	print_paths(out, BOLD,
		    "found in a plugin, outside its skills:", &r->outside);
	if (r->in_other_case.n)
		output_line(out, BOLD, "it is in %s in another case; add -i",
			    buf_str(&r->in_other_case));
	print_search_gaps(out, &r->search, true);
	print_paths(out, DIM, "not searched: some hooks and scripts of",
		    &r->unread);
}

static void encode(json_object *o, const struct grep_result *r)
{
	const struct item_search *s = &r->search;
	json_object *matches = json_set_array(o, "matches");
	json_object *quarantined = json_set_array(o, "quarantined");

	EACH (item, s->items)
		EACH (line, item->lines) {
			if (line->now || s->flags & SEARCH_HISTORY)
				matching_line_describe(json_add_object(matches),
						       item, line);
			if (line->quarantined)
				matching_line_describe(
					json_add_object(quarantined), item,
					line);
		}
	json_set_strings(o, "in_plugins", &r->outside);
	json_set_strings(o, "plugins_unsearched", &r->unread);
	search_gaps_describe(o, s);
	json_set_bool(o, "blind", s->blind);
	json_set_str(o, "cause", s->blind ? BLIND_CAUSE : NULL);
}

/* A host is the same in any case, so "none" must not pass for an all-clear. */
static void count_other_case(struct invocation *in, struct grep_result *r)
{
	struct item_search again;

	if (item_search(&again, in->store, in->operands[0], INDICATOR_ANY_CASE,
			0) == 0 &&
	    again.items.n)
		format_match_count(&r->in_other_case, &again);
	item_search_release(&again);
}

static enum status run(struct invocation *in)
{
	struct grep_result r = { .paths_only = flag(in, "list") };
	const struct item_search *s = &r.search;
	unsigned kind = (flag(in, "ignore-case") ? INDICATOR_ANY_CASE : 0) |
			(flag(in, "regex") ? INDICATOR_REGEX : 0);
	unsigned flags =
		SEARCH_QUARANTINE | (flag(in, "history") ? SEARCH_HISTORY : 0);
	enum status status = STATUS_FAILED;

	/* Only the text output has the hint about case. */
	if (!in->json && !r.paths_only && !kind)
		flags |= SEARCH_ANY_CASE_TOO;
	if (item_search(&r.search, in->store, in->operands[0], kind, flags) < 0)
		goto out;
	/* Asking for text after text would spell a plugin's settings out. */
	outside_each(in->store, in->settings.rules_dir,
		     in->confined ? skip_outside : search_outside, &r,
		     &r.unread);
	if (!in->json && r.paths_only && s->blind)
		log_note(BLIND_CAUSE "; leave out -l to see which");
	if (s->files.found_any_case && !s->indicator.is_digest &&
	    !(s->items.n && s->items.v->lines.v->now))
		count_other_case(in, &r);
	OUTPUT_RESULT(in, &r, print, encode);
	status = s->blind && !s->items.n && !r.outside.n ? STATUS_BLIND
							 : STATUS_FINE;
out:
	strings_release(&r.outside);
	strings_release(&r.unread);
	buf_release(&r.in_other_case);
	item_search_release(&r.search);
	return status;
}

const struct command grep_command = {
	.name = "grep",
	.operands = "TEXT",
	.summary = "find a host, package, phrase or SHA-256 in every item",
	.min = 1,
	.max = 1,
	.run = run,
	.flags = { { "ignore-case", NULL, "match in any case", 'i' },
		   { "regex", NULL, "TEXT is an extended regular expression",
		     'E' },
		   { "history", NULL, "search every version, not only the last",
		     0 },
		   { "list", NULL, "print only the paths of the files", 'l' } },
	.reports = true,
	.queries = true,
};
