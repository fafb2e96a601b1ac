#include "agent/attribute/passages.h"

#include "agent/transcript/stored_record.h"

/* The bytes of a relay that are read. An index takes forty times as many. */
#define TEXT_MAX (256 * (size_t)1024)

/* A full stop does not end a sentence that is shorter than this. */
#define SENTENCE_MIN 60

/* One paragraph may draw on several sources. */
static void add_sentences(struct passages *p, struct span line)
{
	while (span_trim(line).n) {
		size_t n = SENTENCE_MIN +
			   span_find(span_skip(line, SENTENCE_MIN), ". ") + 1;

		if (n + SENTENCE_MIN / 2 > line.n)
			n = line.n;
		query_add(&p->query, span_take(line, n), p->lines.n);
		nearest_add(&p->nearest, span_take(line, n));
		PUSH(p->lines, span_take(line, n));
		line = span_skip(line, n);
	}
}

bool passages_read(struct passages *p, struct recorder *r,
		   struct transcript_position at, struct span fingerprint)
{
	size_t left = TEXT_MAX;

	*p = (struct passages){ 0 };
	query_init(&p->query, &r->hasher, &r->anchors);
	nearest_init(&p->nearest, &r->hasher);
	stored_record_read(r->store, &r->profiles, at, &p->texts);
	EACH (text, p->texts) {
		struct span rest = span_take(span_of(*text), left), line;

		left -= rest.n;
		while (span_line(&rest, &line))
			add_sentences(p, line);
	}
	query_finish(&p->query);
	nearest_finish(&p->nearest);
	p->hits = query_probe(&p->query, fingerprint);
	return p->lines.n;
}

void passages_release(struct passages *p)
{
	strings_release(&p->texts);
	free(p->lines.v);
	query_release(&p->query);
	nearest_release(&p->nearest);
	free(p->hits);
}

/* The record may hold other texts too, or the file may have been replaced. */
static bool is_in_relay(const struct passages *p, size_t line)
{
	struct share s =
		query_share(&p->query, p->query.lines.v[line], p->hits);

	return s.hits * 2 > s.grams;
}

void passages_find(const struct passages *p, struct span line,
		   struct line_numbers *out)
{
	size_t kept = 0;

	nearest_parts(&p->nearest, line, p->query.rules, out);
	if (!out->n) {
		struct nearest_line nearest = nearest_find(&p->nearest, line);

		if (nearest.phrase)
			PUSH(*out, nearest.line);
	}
	EACH (number, *out)
		if (is_in_relay(p, *number))
			out->v[kept++] = *number;
	out->n = kept;
}
