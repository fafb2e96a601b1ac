#include "scanner/reach/mention.h"

/* A longer line is data. Looking around each word of it would be quadratic. */
#define LINE_MAX_LEN 16384
#define NEAR 200

/* Where in the document a line is. */
struct reader {
	const struct mentions *m;
	struct span line;
	size_t number;
	unsigned cues;	  /* of the line */
	bool skill_block; /* its heading, table or list is about skills */
	bool fenced;
};

/* One word of the line, with the marks that belong to it. */
struct token {
	struct span text, before, after;
	char sigil; /* '/', '$', '@' or 0 */
	char quote; /* that it fills: '`', '*', '"', '[' or 0 */
	bool in_code;
};

static bool in_token(char c)
{
	return is_alnum(c) || is_one_of(c, "-_.:/~$@");
}

static char last_of(struct span s)
{
	return (char)(s.n ? s.p[s.n - 1] : '\0');
}

static char first_of(struct span s)
{
	return (char)(s.n ? s.p[0] : '\0');
}

static void emit(const struct reader *r, enum mention_kind kind,
		 struct span text)
{
	struct mention m = { kind, text, r->number, r->cues & CUE_PERSON };

	r->m->found(r->m->context, &m);
}

/* The words on both sides of a token, past "the" and the like. */
struct around {
	unsigned next, before;
	bool negated, indefinite;
};

static struct around look_around(const struct reader *r, const struct token *t)
{
	const struct cues *c = r->m->cues;
	struct span before = t->before, after = t->after;
	struct around a = { .next = cues_after(c, &after) };
	unsigned cue;

	a.indefinite = span_ends(before, " a ") || span_ends(before, " an ") ||
		       span_starts(span_trim(t->after), "skills");
	do
		a.before = cues_before(c, &before);
	while (a.before & CUE_FILLER);
	/* "Never use", "instead of", "rather than"; but not "never skip". */
	cue = a.before & CUE_VERB || span_ends(t->before, " of ") ||
			      span_ends(before, "nstead ") ||
			      span_ends(before, "ather ")
		      ? cues_before(c, &before)
		      : a.before;
	a.negated = cue & CUE_NEGATOR;
	return a;
}

static bool is_route(const struct reader *r, const struct token *t)
{
	struct around a = look_around(r, t);
	bool compound = span_has(t->text, "-") || span_has(t->text, "_") ||
			span_has(t->text, ":") || span_has(t->text, " ");
	bool called = (a.next | a.before) & CUE_SKILL;
	bool about = r->skill_block || (r->cues & CUE_SKILL);
	bool other = (a.next | a.before) & CUE_OTHER_THING;

	if (a.negated || (other && !called && t->sigil != '/'))
		return false;
	if (t->sigil == '/')
		return !(a.before & CUE_HTTP_VERB) &&
		       (about || (a.before & CUE_VERB) ||
			!(r->cues & CUE_ADDRESS));
	if (t->sigil == '$')
		return !t->in_code || t->quote;
	if (t->in_code && !t->quote)
		return false;
	if (t->quote || t->sigil)
		return compound || called || about ||
		       (t->quote == '`' && (a.before & CUE_STRONG_VERB) &&
			!(r->cues & CUE_OTHER_THING));
	if (compound)
		return called || about || (a.before & CUE_VERB) ||
		       span_has(t->text, ":");
	/* A table cell or a list item that holds nothing else. */
	if (r->skill_block && is_one_of(last_of(span_trim(t->before)), "|-*") &&
	    (!span_trim(t->after).n ||
	     is_one_of(first_of(span_trim(t->after)), "|:")))
		return true;
	return (a.next & CUE_SKILL) && !a.indefinite;
}

static bool is_skill_path(struct span s)
{
	size_t at = span_find(s, "skills/");

	s.n -= span_ends(s, "/");
	if (span_has(s, "://") || span_has(s, "$"))
		return false;
	return span_ends(s, "/SKILL.md") || (at + strlen("skills/") < s.n &&
					     !span_has(span_skip(s, at), "."));
}

/* In a code block, only a line that is itself the call. */
static bool is_call(const struct reader *r, const struct token *t)
{
	struct span head = span_trim(t->before);

	if (span_ends(t->before, "Skill(") ||
	    span_ends(t->before, "Skill(\"") ||
	    span_ends(t->before, "Skill('") ||
	    span_ends(t->before, "skill: \""))
		return !span_has(t->before, "\"Skill(") &&
		       !span_has(t->before, "deny");
	return r->fenced && is_one_of(t->sigil, "/$") &&
	       (!head.n || span_is(head, ">")) &&
	       (!t->after.n || is_space(t->after.p[0]));
}

static void consider(const struct reader *r, struct token *t)
{
	const struct mentions *m = r->m;
	bool call;

	if (is_one_of(first_of(t->text), "/$@") &&
	    (t->text.p[0] == '@' || !span_has(span_skip(t->text, 1), "/"))) {
		t->sigil = t->text.p[0];
		t->text = span_skip(t->text, 1);
	}
	if (!t->text.n || last_of(t->before) == '<' ||
	    is_one_of(first_of(t->after), "(=>{"))
		return;
	call = is_call(r, t);
	if (m->is_known(m->context, t->text)) {
		if (call || (!r->fenced && is_route(r, t)))
			emit(r, MENTION_NAME, t->text);
	} else if (r->fenced) {
		return;
	} else if (is_skill_path(t->text)) {
		if (!look_around(r, t).negated)
			emit(r, MENTION_PATH, t->text);
	} else if (t->sigil == '@') {
		if (!t->in_code)
			emit(r, MENTION_IMPORT, t->text);
	} else if ((t->sigil || t->quote == '`') && !span_has(t->text, "/") &&
		   !span_has(t->text, ".")) {
		emit(r, MENTION_UNKNOWN, t->text);
	}
}

static char quote_of(const struct token *t)
{
	char open = last_of(t->before), close = first_of(t->after);

	/* `/deploy staging` is still a call. */
	if (open == '`' && (close == '`' || is_one_of(first_of(t->text), "/$")))
		return open;
	if (open == '[' ? span_starts(t->after, "](")
			: open == close && is_one_of(open, "*\"'"))
		return open;
	return 0;
}

/* A name with spaces in it can only be told by the marks around it. */
static size_t spaced_name(const struct reader *r, size_t at)
{
	char close[] = { at ? r->line.p[at - 1] : '\0', '\0' };
	struct span rest = span_take(span_skip(r->line, at), NEAR);

	if (!is_one_of(close[0], "`*\""))
		return 0;
	rest.n = span_find(rest, close);
	return span_has(rest, " ") && r->m->is_known(r->m->context, rest)
		       ? rest.n
		       : 0;
}

static void read_line(struct reader *r)
{
	struct span line = r->line;
	bool in_code = false;

	for (size_t i = 0; i < line.n; i++) {
		struct token t = { .text = { line.p + i, 0 },
				   .in_code = in_code };
		size_t length;

		in_code ^= line.p[i] == '`';
		if (!in_token(line.p[i]))
			continue;
		t.text.n = spaced_name(r, i);
		while (i + t.text.n < line.n && in_token(line.p[i + t.text.n]))
			t.text.n++;
		length = t.text.n;
		while (is_one_of(last_of(t.text), ".:"))
			t.text.n--;
		t.before = span_skip(span_take(line, i), i - MIN(i, NEAR));
		t.after = span_take(span_skip(line, i + t.text.n), NEAR);
		t.quote = quote_of(&t);
		consider(r, &t);
		i += length - 1;
	}
}

static bool is_item(struct span line)
{
	return is_one_of(first_of(line), "|-+") || span_starts(line, "* ") ||
	       is_digit(first_of(line));
}

void mentions_find(const struct mentions *m, struct span text, size_t first)
{
	bool heading = false, lead = false, in_table = false,
	     in_comment = false;
	struct reader r = { .m = m };
	struct span fence = { 0 }, line;

	while (span_line(&text, &line)) {
		r.line = line = span_trim(line);
		if (++r.number < first || line.n > LINE_MAX_LEN || !line.n)
			continue;
		if (r.fenced ? span_eq(span_take(line, fence.n), fence)
			     : span_starts(line, "```") ||
				       span_starts(line, "~~~")) {
			for (fence = span_take(line, 3);
			     first_of(span_skip(line, fence.n)) == line.p[0];)
				fence.n++;
			r.fenced = !r.fenced;
			continue;
		}
		in_comment |= !r.fenced && span_starts(line, "<!--");
		r.cues = cues_in(m->cues, line);
		if (!r.fenced && line.p[0] == '#')
			heading = r.cues & CUE_SKILL;
		/* What a list or table is about: its header, its lead-in, its
		 * heading. */
		if (line.p[0] == '|' && !in_table)
			lead = (r.cues & CUE_SKILL) ||
			       (lead && !(r.cues & CUE_OTHER_THING));
		else if (!is_item(line))
			lead = r.cues & CUE_SKILL
				       ? is_one_of(last_of(line), ":") ||
						 line.p[0] == '#'
				       : heading && !(r.cues & CUE_OTHER_THING);
		in_table = line.p[0] == '|';
		r.skill_block = lead && is_item(line);
		if (!in_comment)
			read_line(&r);
		in_comment &= !span_has(line, "-->");
	}
}
