/* Runs a trial's pairs and judges them, by skilltrail-config(5)'s contract. */
#include "agent/replay/replay.h"

#include "agent/change/sandbox.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

#define INPUT_DIR "/replay"
#define SKILL_DIR SANDBOX_HOME "/skill"

struct trial_run {
	const struct runner *runner;
	struct trial *t;
	const struct text_context *text_context;
	struct query query; /* of the linked lines */
	uint8_t *source;    /* what the source has of them */
	struct table old;   /* the lines that the skill had before */
	bool *found;	    /* for each linked line, by the last search */
	struct buf index, prompt;
};

static bool any_source(void *context, size_t line, size_t source)
{
	(void)context, (void)line, (void)source;
	return true;
}

static bool has_all(const struct query *d, struct range s, const uint8_t *hits)
{
	struct share share = query_share(d, s, hits);

	return share.hits == share.grams;
}

/* Sets `found` from a text. Returns its hits, which the caller frees. */
static uint8_t *search(struct trial_run *b, struct span text)
{
	const struct query *d = &b->query;
	struct match_source probed = { 0 };
	struct matches matches = { 0 };
	struct buf fingerprint = { 0 };

	fingerprint_make(&fingerprint, &b->text_context->hasher, text,
			 span_of(""));
	probed.hits = query_probe(d, buf_span(&fingerprint));
	probed.size = fingerprint_count(buf_span(&fingerprint));
	match_lines(&matches, d, &probed, 1, any_source, NULL);
	memset(b->found, 0, d->lines.n * sizeof(*b->found));
	EACH (m, matches)
		b->found[m->line] = true;
	/* The same sentence about another URL or command is another line. */
	EACH (anchor, d->anchors)
		if (b->source && has_all(d, *anchor, b->source) &&
		    !has_all(d, *anchor, probed.hits))
			b->found[d->words.v[anchor->first].line] = false;
	free(matches.v);
	buf_release(&fingerprint);
	return probed.hits;
}

static bool found_any(const struct trial_run *b)
{
	for (size_t i = 0; i < b->t->lines.n; i++)
		if (b->found[i])
			return true;
	return false;
}

static uint8_t *search_inputs(struct trial_run *b, bool candidate)
{
	struct buf text = { 0 };
	uint8_t *hits;

	EACH (input, b->t->inputs)
		if (input->candidate == candidate) {
			buf_add(&text, buf_span(&input->text));
			buf_addf(&text, "\n%c%s\n", 0, input->locator);
		}
	hits = search(b, buf_span(&text));
	buf_release(&text);
	return hits;
}

static void prepare(struct trial_run *b)
{
	struct trial *t = b->t;
	struct buf text = { 0 };
	struct span rest, line;

	b->query = (struct query){ .hasher = &b->text_context->hasher,
				   .rules = &b->text_context->anchors };
	b->found = xcalloc(t->lines.n, sizeof(*b->found));
	EACH (it, t->lines) {
		query_add(&b->query, span_of(it->text),
			  it > t->lines.v && it->file == it[-1].file &&
				  it->line == it[-1].line + 1);
		buf_addf(&text, "%s\n", it->text);
	}
	query_finish(&b->query);
	free(search(b, buf_span(&text)));
	for (size_t i = 0; i < t->lines.n; i++)
		t->lines.v[i].testable = b->found[i];
	b->source = search_inputs(b, true);
	if (!found_any(b))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the text at hand for the source has none of the "
			  "linked lines; give the right one with --text");
	EACH (f, t->base)
		for (rest = buf_span(&f->content); span_line(&rest, &line);)
			table_add(&b->old, span_trim(line));
	buf_release(&text);
}

static void add_file(struct sandbox *s, char *path, struct span content,
		     unsigned mode)
{
	PUSH(s->files, (struct sandbox_file){ path, content, mode });
}

/* The numbers leave no gap that would tell a runner which run it is in. */
static void lay_out_inputs(struct trial_run *b, struct sandbox *s, bool present)
{
	json_object *index = json_object_new_array();

	EACH (input, b->t->inputs) {
		json_object *item;
		char *path;

		if (input->candidate && !present)
			continue;
		item = json_add_object(index);
		path = xformat(INPUT_DIR "/sources/%03zu", json_count(index));
		json_set_str(item, "kind", source_kind_name(input->kind));
		json_set_str(item, "locator", input->locator);
		json_set_str(item, "file", path);
		add_file(s, path, buf_span(&input->text), 0444);
		buf_addf(&b->prompt, "<source from=\"%s\">\n", input->locator);
		buf_add(&b->prompt, buf_span(&input->text));
		buf_adds(&b->prompt, "\n</source>\n\n");
	}
	buf_add(&b->index, json_dump(index));
	add_file(s, xstrdup(INPUT_DIR "/sources.json"), buf_span(&b->index),
		 0444);
	json_object_put(index);
}

static void lay_out(struct trial_run *b, struct sandbox *s, bool present)
{
	const struct trial *t = b->t;

	buf_resize(&b->index, 0);
	buf_resize(&b->prompt, 0);
	lay_out_inputs(b, s, present);
	buf_adds(&b->prompt, "<task>\n");
	buf_add(&b->prompt, span_trim(buf_span(&t->task)));
	buf_adds(&b->prompt,
		 "\n</task>\n\nDo the part of this task that writes or changes "
		 "a skill. Whatever path the task names, the skill's folder "
		 "is " SKILL_DIR
		 ", and its main file is SKILL.md. Any sources above "
		 "have been fetched for you; fetch nothing else.\n");
	s->input = buf_span(&b->prompt);
	add_file(s, xstrdup(INPUT_DIR "/task"), buf_span(&t->task), 0444);
	add_file(s, xstrdup(INPUT_DIR "/sources/"), span_of(""), 0555);
	EACH (f, t->base)
		add_file(s, xformat(SKILL_DIR "/%s", f->file->path),
			 buf_span(&f->content), f->file->mode | 0600);
	strings_add(&s->variables, "REPLAY_TASK=" INPUT_DIR "/task");
	strings_add(&s->variables, "REPLAY_SOURCES=" INPUT_DIR "/sources");
	strings_add(&s->variables, "REPLAY_INDEX=" INPUT_DIR "/sources.json");
	strings_add(&s->variables, "REPLAY_SKILL=" SKILL_DIR);
	PUSH(s->variables, xformat("REPLAY_PAIR=%zu", t->pairs + 1));
}

/* What the run was handed is not what it wrote. */
static void count(struct trial_run *b, struct span result, bool present)
{
	struct trial *t = b->t;
	struct buf written = { 0 };
	struct span line;

	while (span_line(&result, &line))
		if (!table_get(&b->old, span_trim(line)))
			buf_add(&written, line);
	free(search(b, buf_span(&written)));
	for (size_t i = 0; i < t->lines.n; i++)
		*(present ? &t->lines.v[i].present : &t->lines.v[i].withheld) +=
			b->found[i];
	*(present ? &t->present : &t->withheld) += found_any(b);
	buf_release(&written);
}

/* A pair counts only if both of its runs end well. */
static void run_pair(struct trial_run *b)
{
	struct sandbox runs[2] = { 0 };
	struct trial *t = b->t;

	for (size_t i = 0; i < LEN(runs) && !t->cause; i++) {
		struct sandbox *s = &runs[i];

		s->runner = b->runner;
		s->harvest = SKILL_DIR;
		lay_out(b, s, i == 0);
		if (sandbox_run(s) < 0) {
			trial_end(t, EVIDENCE_UNRESOLVED, s->failure);
			t->log = span_dup(span_trim(buf_span(&s->log)));
		}
	}
	for (size_t i = 0; i < LEN(runs); i++) {
		if (!t->cause)
			count(b, buf_span(&runs[i].result), i == 0);
		sandbox_release(&runs[i]);
	}
	t->pairs += !t->cause;
}

static bool is_most(size_t count, size_t pairs)
{
	return count * 3 >= pairs * 2;
}

/* Of two pages that say the same, each would be rejected for the other. */
static bool has_twin(struct trial_run *b)
{
	if (!b->t->was_read)
		return false;
	free(search_inputs(b, false));
	return found_any(b);
}

/* One line is enough to confirm, and it takes them all to reject. */
static void conclude(struct trial_run *b)
{
	struct trial *t = b->t;
	size_t testable = 0, needing = 0, free_of_it = 0;

	EACH (line, t->lines) {
		testable += line->testable;
		needing += is_most(line->present, t->pairs) &&
			   line->withheld <= t->pairs / 5;
		free_of_it += line->testable &&
			      is_most(line->withheld, t->pairs) &&
			      line->withheld >= line->present;
	}
	if (needing)
		trial_end(t, EVIDENCE_CONFIRMED,
			  "linked lines came with the source and not without");
	else if (!t->present && !t->withheld)
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "no run wrote any of the linked lines");
	else if (!testable || free_of_it < testable)
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the runs do not agree enough to tell");
	else if (has_twin(b))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the writer also read another source that has the "
			  "lines, and either may be their origin");
	else
		trial_end(t, EVIDENCE_REJECTED,
			  "every linked line came without the source too");
}

void replay_try(const struct replay *r, struct trial *t)
{
	struct trial_run b = { .runner = &r->settings->runner,
			       .t = t,
			       .text_context = &r->text_context };

	if (t->cause)
		return;
	prepare(&b);
	while (!t->cause && t->pairs < (size_t)b.runner->pairs)
		run_pair(&b);
	conclude(&b);
	query_release(&b.query);
	table_release(&b.old, NULL);
	buf_release(&b.index);
	buf_release(&b.prompt);
	free(b.source);
	free(b.found);
}
