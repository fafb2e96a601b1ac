#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/containing.h"
#include "agent/cli/matches.h"
#include "agent/cli/operands.h"
#include "agent/lineage/containing_search.h"
#include "agent/lineage/version_search.h"
#include "agent/revoke/preview.h"
#include "agent/store/copy.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/harness/reader.h"
#include "scanner/text/plain.h"
#include "scanner/text/url.h"

/* Ranges of lines that are printed for a skill. `--json` has them all. */
#define RANGES_MAX 8

struct descendants_result {
	struct descendants descendants;
	struct preview preview; /* all zeros without a source to revoke */
	struct item_search mentions, containing; /* at most one is made */
	struct limits_met limits;
	const char *blind; /* why descendants may be missing, or NULL */
	/* For a URL without descendants: its host, and the host's count. */
	struct buf host, of_host;
};

/* As in "SKILL.md:5-7,12 run.sh:3". */
static void cell_lines(struct grid *g, const struct descendant *d)
{
	const struct descendant_range *at = d->lines.v, *end = at + d->lines.n;
	struct buf text = { 0 };
	size_t file = SIZE_MAX;

	for (int ranges = 0; at < end && ranges < RANGES_MAX; ranges++) {
		size_t first = at->line, last = first;

		if (at->file == file)
			buf_addc(&text, ',');
		else
			buf_addf(&text, "%s%s:", ranges ? " " : "",
				 d->view->files.tree.v[at->file].path);
		for (file = at->file;
		     at < end && at->file == file && at->line == last; at++)
			last += at->count;
		buf_addf(&text, "%zu", first + 1);
		if (last > first + 1)
			buf_addf(&text, "-%zu", last);
	}
	if (at < end)
		buf_addf(&text, " ... (%zu lines)", d->lines.total);
	grid_buf(g, PLAIN, &text);
}

static void print_one(struct output *out, struct store *s,
		      const struct descendant *d)
{
	const struct version *v = &d->view->version;
	const struct hop *path = d->lines.best, **hops = hop_list(path);
	struct grid head = { 0 }, g = { .indent = 4 };
	struct buf place = { 0 };

	path_abbreviate(&place, d->latest->version.path);
	grid_cell(&head, YELLOW, "%s@%lld", d->latest->version.name,
		  (long long)v->number);
	grid_cell(&head, d->now ? RED : PLAIN, "%s",
		  d->now ? "holds it now" : "held it once");
	grid_cell(&head, PLAIN, "%s", evidence_name(path->evidence));
	cell_lines(&head, d);
	grid_cell(&head, DIM, "%s%s", buf_str(&place),
		  d->latest->version.change == CHANGE_REMOVED ? " (removed)"
							      : "");
	grid_end_row(&head);
	grid_print(&head, out);
	for (size_t i = 0; i < path->count; i++) {
		const struct origin *o = &hops[i]->origin;

		cells_source(&g, s, o->source, o->link, o->evidence, 0);
		cell_citing_skill(&g, s, hops[i]);
		cell_writer(&g, hop_writer(hops[i]));
		grid_end_row(&g);
	}
	grid_print(&g, out);
	buf_release(&place);
	free(hops);
}

/* As in "2 skills (3 copies) descend". Adds nothing if none does. */
static void format_count(struct buf *out, const struct descendants *d)
{
	struct item_count count = { 0 };
	struct map items = { 0 };

	if (!d->list.n)
		return;
	EACH (each, d->list) {
		const struct version *v = &each->latest->version;
		int64_t item = copy_item(d->lineage->store, v->skill);

		if (!(*map_at(&items, (uint64_t)item))++)
			item_count_add(&count, v->kind);
	}
	label_count(out, count);
	if (items.n < d->list.n)
		buf_addf(out, " (%zu copies)", d->list.n);
	buf_adds(out, items.n == 1 ? " descends" : " descend");
	map_release(&items);
}

/* The field for an item that `revoke` names and that is no descendant. */
static const char *other_field(const struct preview *s,
			       const struct affected_skill *item)
{
	if (preview_is_source(s, item))
		return "itself";
	return item->outcome == SKILL_UNCHECKED && !item->path ? "unchecked"
							       : NULL;
}

static const struct item_search *text_search(const struct descendants_result *r)
{
	return r->containing.gaps.n ? &r->containing : &r->mentions;
}

static void print_unchecked(struct output *out, const struct preview *s)
{
	EACH (item, s->affected)
		if (str_eq(other_field(s, item), "unchecked")) {
			struct buf path = { 0 };

			path_abbreviate(&path, item->latest.path);
			output_line(out, YELLOW, "NOT CHECKED %s",
				    buf_str(&path));
			buf_release(&path);
		}
}

static void encode_others(json_object *o, const struct preview *s,
			  const char *field)
{
	json_object *list = json_set_array(o, field);

	EACH (item, s->affected)
		if (str_eq(other_field(s, item), field))
			version_describe_name(json_add_object(list),
					      &item->latest);
}

static void print(struct output *out, const struct descendants_result *r)
{
	const struct descendants *d = &r->descendants;
	const struct source_spec *s = d->spec;
	struct store *store = d->lineage->store;
	const char *kind =
		source_spec_kind_name(source_spec_shown_kind(s, store));
	struct buf label = { 0 }, count = { 0 };
	size_t now = 0;

	buf_adds(&label, s->label);
	label_path_of(&label, store, s->skill);
	EACH (each, d->list) {
		print_one(out, store, each);
		now += each->now;
	}
	format_count(&count, d);
	if (s->kind == SOURCE_SPEC_CONTAINING) {
		buf_resize(&label, 0);
		label_containing(&label, &s->containing);
		output_line(out, BOLD, "containing %s: %zu now, %zu once",
			    buf_str(&label), now, d->list.n - now);
	} else if (d->list.n) {
		output_line(out, BOLD, "%s from %s %s: %zu now, %zu once",
			    buf_str(&count), kind, buf_str(&label), now,
			    d->list.n - now);
	} else {
		output_line(out, PLAIN,
			    "no skill is known to descend from %s %s", kind,
			    buf_str(&label));
	}
	buf_release(&label);
	buf_release(&count);
	if (r->of_host.n)
		output_line(out, BOLD,
			    "%s from other pages of that host; ask for '%s'",
			    buf_str(&r->of_host), buf_str(&r->host));
	print_matches(out, &r->mentions, true);
	print_mentions_advice(out, &r->mentions);
	print_search_gaps(out, text_search(r), false);
	print_unchecked(out, &r->preview);
	print_limits(out, store, &r->limits);
}

static void encode(json_object *o, const struct descendants_result *r)
{
	const struct source_spec *s = r->descendants.spec;
	struct store *store = r->descendants.lineage->store;
	json_object *source = json_set_object(o, "source");
	json_object *list = json_set_array(o, "descendants");

	json_set_str(source, "kind",
		     source_spec_kind_name(source_spec_shown_kind(s, store)));
	json_set_str(source, "label", s->label);
	if (s->kind == SOURCE_SPEC_CONTAINING)
		containing_describe(source, "label", &s->containing);
	describe_source_path(source, store, s->skill ? s->skill : s->item);
	EACH (each, r->descendants.list)
		descendant_describe(json_add_object(list), each);
	encode_others(o, &r->preview, "itself");
	encode_others(o, &r->preview, "unchecked");
	mentions_describe(o, &r->mentions);
	search_gaps_describe(o, text_search(r));
	limits_met_describe(o, &r->limits);
	json_set_bool(o, "blind", r->blind);
	json_set_str(o, "cause", r->blind);
}

/* "None" must not pass for an all-clear if the page is known by another URL. */
static void count_for_host(struct invocation *in, struct descendants_result *r)
{
	char *url = url_redact(in->operands[0]);
	char *host = url_is(url) ? strstr(url, "://") + strlen("://") : url;
	struct descendants d = { 0 };
	struct source_spec s = { 0 };
	struct error pending = error_take();

	host[strcspn(host, "/?")] = '\0';
	/* A host that does not parse is no error: there is just no hint. */
	if (source_spec_parse(&s, in->store, &in->settings, "/", host) < 0 &&
	    !store_failed(in->store))
		error_clear();
	if (pending.kind)
		error_raise(&pending);
	if (s.kind == SOURCE_SPEC_HOST &&
	    descendants_find(&d, r->descendants.lineage, &s) == 0)
		format_count(&r->of_host, &d);
	buf_adds(&r->host, host);
	descendants_release(&d);
	source_spec_release(&s);
	error_release(&pending);
	free(url);
}

/* A word that names no source may be a package's name. Returns -1. */
static int suggest_grep(const char *word)
{
	struct buf quoted = { 0 };

	if (!span_trim(span_of(word)).n || strchr(word, '/') || *word == '-')
		return -1;
	label_word(&quoted, word);
	error_invalid(
		"to find it in the text of items, run: skilltrail grep %s",
		buf_str(&quoted));
	buf_release(&quoted);
	return -1;
}

/* One line may be too short for a fingerprint, so its text is sought too. */
static int search_text(struct invocation *in, const char *file,
		       struct source_spec *s, struct text_context *context,
		       struct item_search *mentions)
{
	struct buf bytes = { 0 }, scratch = { 0 };
	int rc = input_bytes(file, &bytes, SESSION_LINE_MAX);
	struct span text = span_trim(plain_decode(buf_span(&bytes), &scratch));
	char *line = span_dup(text);

	if (rc < 0)
		suggest_grep(file);
	else if (!text.n)
		rc = error_invalid("'%s' has no text to search for", file);
	else
		version_search_text(s, in->store, context, buf_span(&bytes));
	if (rc == 0 && !in->count && text.n <= INDICATOR_MAX &&
	    strcspn(line, "\n") == text.n)
		rc = item_search(mentions, in->store, line, 0, 0);
	free(line);
	buf_release(&bytes);
	buf_release(&scratch);
	return rc;
}

/* Fills in `s` from the operand, and from any search that was asked for. */
static int read_source(struct invocation *in, struct source_spec *s,
		       struct text_context *context,
		       struct item_search *mentions)
{
	const char *text = flag(in, "text");

	if (containing_is_given(in))
		return operand_containing(in, s);
	if (!in->count && !text)
		return error_invalid("name a URL, host, file or skill, or give "
				     "--text FILE or --containing TEXT");
	if (in->count && operand_source_spec(in->store, &in->settings,
					     in->operands[0], s) < 0)
		return error_pending() == ERROR_MISSING
			       ? suggest_grep(in->operands[0])
			       : -1;
	if (text_context_open(context, in->store, &in->settings) < 0)
		return -1;
	if (in->count)
		item_search_mentions(mentions, in->store, s, in->operands[0]);
	if (flag(in, "search") && in->count &&
	    !version_search_stored(s, in->store, context, NULL) && !text)
		log_note(
			"no fingerprint of %s is retained, so there is nothing "
			"to search for; give its text with --text",
			s->label);
	return text ? search_text(in, text, s, context, mentions) : 0;
}

/* Adds what `revoke` would find. Returns NULL, or why that may not be all. */
static const char *add_preview(struct invocation *in,
			       struct descendants_result *r)
{
	const struct source_spec *s = r->descendants.spec;
	struct buf text = { 0 };

	operand_source_text(in, s, &text);
	preview_open(&r->preview, in->store, s, buf_span(&text));
	preview_add_descendants(&r->preview, &r->descendants);
	buf_release(&text);
	return affected_blind_cause(&r->preview.affected,
				    r->preview.check.lineage.damaged);
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct text_context context = { 0 };
	struct descendants_result r = { 0 };
	struct source_spec s = { 0 };
	const char *unsearched = NULL;
	struct lineage l;

	lineage_init(&l, in->store);
	l.weak = flag(in, "weak");
	if (read_source(in, &s, &context, &r.mentions) < 0 ||
	    descendants_find(&r.descendants, &l, &s) < 0)
		goto out;
	containing_find_holders(&r.descendants, NULL);
	limits_of_descendants(&r.limits, &r.descendants, &context);
	if (in->count || containing_is_given(in))
		unsearched = add_preview(in, &r);
	item_search_containing(&r.containing, in->store, &s.containing);
	if (!unsearched && r.containing.blind)
		unsearched = "some files could not be searched";
	if (!(r.blind = source_spec_blind_cause(&s, in->store)))
		r.blind = unsearched;
	if (r.blind)
		log_note("%s", r.blind);
	else if (r.limits.n)
		r.blind = LIMITS_CAUSE;
	/* The hint costs a second search, and only the text output has it. */
	if (!r.descendants.list.n && s.kind == SOURCE_SPEC_URL && !in->json)
		count_for_host(in, &r);
	OUTPUT_RESULT(in, &r, print, encode);
	status = r.blind && !r.descendants.list.n ? STATUS_BLIND : STATUS_FINE;
out:
	preview_close(&r.preview);
	item_search_release(&r.mentions);
	item_search_release(&r.containing);
	buf_release(&r.host);
	buf_release(&r.of_host);
	limits_met_release(&r.limits);
	descendants_release(&r.descendants);
	lineage_release(&l);
	text_context_close(&context);
	source_spec_release(&s);
	return status;
}

const struct command descendants_command = {
	.name = "descendants",
	.operands = "[SOURCE]",
	.summary =
		"list the skills that hold or held a URL, host, file or skill",
	.max = 1,
	.run = run,
	.flags = { { "weak", NULL, "also follow what the writers merely saw",
		     0 },
		   { "text", "FILE",
		     "search every version for this text; - is stdin", 0 },
		   { "search", NULL,
		     "search every version for what is retained of it", 0 },
		   FLAGS_CONTAINING },
	.reports = true,
	.queries = true,
};
