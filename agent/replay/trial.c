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

/* Sets `found` from a text. Returns its hits, which the caller frees. */
static uint8_t *search(struct trial_run *run, struct span text)
{
	const struct query *q = &run->query;
	struct match_source probed;
	struct matches matches = { 0 };
	struct buf fingerprint = { 0 };

	fingerprint_make(&fingerprint, &run->text_context->hasher, text,
			 span_of(""));
	probed = match_source_of(q, buf_span(&fingerprint));
	match_lines(&matches, MATCH_REPLAY, q, &probed, 1, NULL, NULL);
	memset(run->found, 0, q->lines.n * sizeof(*run->found));
	EACH (m, matches)
		run->found[m->line] = true;
	/* The same sentence about another URL or command is another line. */
	EACH (anchor, q->anchors)
		if (run->source && query_has_all(q, *anchor, run->source) &&
		    !query_has_all(q, *anchor, probed.hits))
			run->found[q->words.v[anchor->first].line] = false;
	free(matches.v);
	buf_release(&fingerprint);
	return probed.hits;
}

static bool found_any(const struct trial_run *run)
{
	for (size_t i = 0; i < run->t->lines.n; i++)
		if (run->found[i])
			return true;
	return false;
}

static uint8_t *search_inputs(struct trial_run *run, bool candidate)
{
	struct buf text = { 0 };
	uint8_t *hits;

	EACH (input, run->t->inputs)
		if (input->candidate == candidate) {
			buf_add(&text, buf_span(&input->text));
			buf_addf(&text, "\n%c%s\n", 0, input->locator);
		}
	hits = search(run, buf_span(&text));
	buf_release(&text);
	return hits;
}

static void prepare(struct trial_run *run)
{
	struct trial *t = run->t;
	struct buf text = { 0 };
	struct span rest, line;

	query_init(&run->query, &run->text_context->hasher,
		   &run->text_context->anchors);
	run->found = xcalloc(t->lines.n, sizeof(*run->found));
	EACH (it, t->lines) {
		query_add(&run->query, span_of(it->text),
			  it > t->lines.v && it->file == it[-1].file &&
				  it->line == it[-1].line + 1);
		buf_addf(&text, "%s\n", it->text);
	}
	query_finish(&run->query);
	free(search(run, buf_span(&text)));
	for (size_t i = 0; i < t->lines.n; i++)
		t->lines.v[i].testable = run->found[i];
	run->source = search_inputs(run, true);
	if (!found_any(run))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the text at hand for the source has none of the "
			  "linked lines; give the right one with --text");
	EACH (f, t->base)
		for (rest = buf_span(&f->content); span_line(&rest, &line);)
			table_add(&run->old, span_trim(line));
	buf_release(&text);
}

static void add_file(struct sandbox *s, char *path, struct span content,
		     unsigned mode)
{
	PUSH(s->files, (struct sandbox_file){ path, content, mode });
}

/* The numbers leave no gap that would tell a runner which run it is in. */
static void lay_out_inputs(struct trial_run *run, struct sandbox *s,
			   bool present)
{
	json_object *index = json_object_new_array();

	EACH (input, run->t->inputs) {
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
		buf_addf(&run->prompt, "<source from=\"%s\">\n",
			 input->locator);
		buf_add(&run->prompt, buf_span(&input->text));
		buf_adds(&run->prompt, "\n</source>\n\n");
	}
	buf_add(&run->index, json_dump(index));
	add_file(s, xstrdup(INPUT_DIR "/sources.json"), buf_span(&run->index),
		 0444);
	json_object_put(index);
}

static void lay_out(struct trial_run *run, struct sandbox *s, bool present)
{
	const struct trial *t = run->t;

	buf_resize(&run->index, 0);
	buf_resize(&run->prompt, 0);
	lay_out_inputs(run, s, present);
	buf_adds(&run->prompt, "<task>\n");
	buf_add(&run->prompt, span_trim(buf_span(&t->task)));
	buf_adds(&run->prompt,
		 "\n</task>\n\nDo the part of this task that writes or changes "
		 "a skill. Whatever path the task names, the skill's folder "
		 "is " SKILL_DIR
		 ", and its main file is SKILL.md. Any sources above "
		 "have been fetched for you; fetch nothing else.\n");
	s->input = buf_span(&run->prompt);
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
static void count(struct trial_run *run, struct span result, bool present)
{
	struct trial *t = run->t;
	struct buf written = { 0 };
	struct span line;

	while (span_line(&result, &line))
		if (!table_get(&run->old, span_trim(line)))
			buf_add(&written, line);
	free(search(run, buf_span(&written)));
	for (size_t i = 0; i < t->lines.n; i++)
		*(present ? &t->lines.v[i].present : &t->lines.v[i].withheld) +=
			run->found[i];
	*(present ? &t->present : &t->withheld) += found_any(run);
	buf_release(&written);
}

/* A pair counts only if both of its runs end well. */
static void run_pair(struct trial_run *run)
{
	struct sandbox runs[2] = { 0 };
	struct trial *t = run->t;

	for (size_t i = 0; i < LEN(runs) && !t->cause; i++) {
		struct sandbox *s = &runs[i];

		s->runner = run->runner;
		s->harvest = SKILL_DIR;
		lay_out(run, s, i == 0);
		if (sandbox_run(s) < 0) {
			trial_end(t, EVIDENCE_UNRESOLVED, s->failure);
			t->log = span_dup(span_trim(buf_span(&s->log)));
		}
	}
	for (size_t i = 0; i < LEN(runs); i++) {
		if (!t->cause)
			count(run, buf_span(&runs[i].result), i == 0);
		sandbox_release(&runs[i]);
	}
	t->pairs += !t->cause;
}

static bool is_most(size_t count, size_t pairs)
{
	return count * 3 >= pairs * 2;
}

/* Of two pages that say the same, each would be rejected for the other. */
static bool has_twin(struct trial_run *run)
{
	if (!run->t->was_read)
		return false;
	free(search_inputs(run, false));
	return found_any(run);
}

/* One line is enough to confirm, and it takes them all to reject. */
static void conclude(struct trial_run *run)
{
	struct trial *t = run->t;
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
	else if (has_twin(run))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the writer also read another source that has the "
			  "lines, and either may be their origin");
	else
		trial_end(t, EVIDENCE_REJECTED,
			  "every linked line came without the source too");
}

void replay_try(const struct replay *r, struct trial *t)
{
	struct trial_run run = { .runner = &r->settings->runner,
				 .t = t,
				 .text_context = &r->text_context };

	if (t->cause)
		return;
	prepare(&run);
	while (!t->cause && t->pairs < (size_t)run.runner->pairs)
		run_pair(&run);
	conclude(&run);
	query_release(&run.query);
	table_release(&run.old, NULL);
	buf_release(&run.index);
	buf_release(&run.prompt);
	free(run.source);
	free(run.found);
}
