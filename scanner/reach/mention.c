/*
 * The text is read line by line, with just enough Markdown to know code blocks,
 * comments, and what a list or table is about. Each word that is a skill's name
 * is then judged by its marks and its neighbours: the more it looks like an
 * ordinary word, the more it takes to make it a route.
 */
#include "scanner/reach/mention.h"

#include "scanner/text/fence.h"

/* Only this much around a word is read, so a long line takes linear time. */
#define NEAR 200

/* Where in the document a line is. */
struct prose_reader {
	const struct mentions *m;
	struct span line;
	size_t number;
	unsigned keywords; /* of the line */
	unsigned topic;	   /* those of what introduces its list or table */
	unsigned lead;	   /* those that the next list or table will have */
	bool section;	   /* the last heading is about skills */
	struct fence fence;
	bool in_table, in_comment;
};

/* One word of the line, with the marks that belong to it. */
struct prose_token {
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

static void emit(const struct prose_reader *r, enum mention_kind kind,
		 struct span text)
{
	struct mention m = { kind, text, r->number,
			     r->keywords & KEYWORD_PERSON };

	r->m->found(r->m->context, &m);
}

/* The words on both sides of a token, past "the" and the like. */
struct around {
	unsigned next, before;
	bool negated;
	bool indefinite; /* "a review skill", "review skills" */
	bool announced;	 /* "use skill X", "a skill called X" */
};

static struct around look_around(const struct prose_reader *r,
				 const struct prose_token *t)
{
	const struct keywords *c = r->m->keywords;
	struct span before = t->before, after = t->after;
	struct around a = { .next = keywords_after(c, &after) };
	unsigned earlier;
	bool rival; /* "instead of X", "rather than X" */

	a.indefinite = span_ends(before, " a ") || span_ends(before, " an ") ||
		       span_starts(span_trim(t->after), "skills");
	do
		a.before = keywords_before(c, &before);
	while (a.before & KEYWORD_FILLER);
	rival = span_ends(t->before, " of ") || span_ends(before, "nstead ") ||
		span_ends(before, "ather ");
	earlier = keywords_before(c, &before);
	/* "Never use X" and "not X"; but not "never skip X". */
	a.negated = (rival || a.before & KEYWORD_VERB ? earlier : a.before) &
		    KEYWORD_NEGATOR;
	a.announced = (a.before & KEYWORD_SKILL && earlier & KEYWORD_VERB) ||
		      (a.before & KEYWORD_NAMING && earlier & KEYWORD_SKILL);
	return a;
}

static bool is_about_skills(const struct prose_reader *r)
{
	return (r->keywords | r->topic) & KEYWORD_SKILL;
}

/* Of several words, and so unlikely to be there by chance. */
static bool is_compound(struct span name)
{
	for (size_t i = 0; i < name.n; i++)
		if (is_one_of(name.p[i], "-_: "))
			return true;
	return false;
}

/* /name is a call, unless there is reason to take it for an address. */
static bool is_slash_route(const struct prose_reader *r, const struct around *a)
{
	if (a->before & KEYWORD_HTTP_VERB)
		return false;
	return is_about_skills(r) || a->before & KEYWORD_VERB ||
	       !((r->keywords | r->topic) & KEYWORD_ADDRESS);
}

/* `name`, **name**, "name" and @name. Libraries are marked up the same way. */
static bool is_marked_route(const struct prose_reader *r,
			    const struct prose_token *t, const struct around *a)
{
	if (is_about_skills(r))
		return true;
	if (is_compound(t->text))
		return a->before & KEYWORD_VERB ||
		       !(r->topic & KEYWORD_OTHER_THING);
	return t->quote == '`' && a->before & KEYWORD_STRONG_VERB &&
	       !(r->keywords & KEYWORD_OTHER_THING);
}

/* A table cell or a list item that holds nothing else, or is headed by it. */
static bool stands_alone(const struct prose_token *t)
{
	struct span after = span_trim(t->after);

	return is_one_of(last_of(span_trim(t->before)), "|-*") &&
	       (!after.n || is_one_of(after.p[0], "|:") ||
		span_starts(after, "- ") || span_starts(after, "\u2014"));
}

static bool is_plain_route(const struct prose_reader *r,
			   const struct prose_token *t, const struct around *a)
{
	if (is_compound(t->text))
		return is_about_skills(r) || a->before & KEYWORD_VERB ||
		       span_has(t->text, ":");
	if (r->topic & KEYWORD_SKILL && stands_alone(t))
		return true;
	return a->next & KEYWORD_SKILL && !a->indefinite;
}

static bool is_route(const struct prose_reader *r, const struct prose_token *t)
{
	struct around a = look_around(r, t);
	unsigned beside = a.next | a.before;

	if (a.negated)
		return false;
	if (t->sigil == '/')
		return is_slash_route(r, &a);
	if (beside & KEYWORD_OTHER_THING && !(beside & KEYWORD_SKILL))
		return false;
	/* One word of a longer command, or a shell variable in one. */
	if (t->in_code && !t->quote)
		return false;
	if (t->sigil == '$' || a.announced || a.before & KEYWORD_INVOKE)
		return true;
	if (t->quote || t->sigil)
		return is_marked_route(r, t, &a);
	return is_plain_route(r, t, &a);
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

/* Skill(name), unless it is a permission; or a call alone in a code block. */
static bool is_call(const struct prose_reader *r, const struct prose_token *t)
{
	struct span head = span_trim(t->before);

	if (span_ends(t->before, "Skill(") ||
	    span_ends(t->before, "Skill(\"") ||
	    span_ends(t->before, "Skill('") ||
	    span_ends(t->before, "skill: \""))
		return !span_has(t->before, "\"Skill(") &&
		       !span_has(t->before, "deny");
	return r->fence.n && is_one_of(t->sigil, "/$") &&
	       (!head.n || span_is(head, ">")) &&
	       (!t->after.n || is_space(t->after.p[0]));
}

static void consider(const struct prose_reader *r, struct prose_token *t)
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
		if (call || (!r->fence.n && is_route(r, t)))
			emit(r, MENTION_NAME, t->text);
	} else if (r->fence.n) {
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

static char quote_of(const struct prose_token *t)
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
static size_t spaced_name(const struct prose_reader *r, size_t at)
{
	char close[] = { last_of(span_take(r->line, at)), '\0' };
	struct span rest = span_take(span_skip(r->line, at), NEAR);

	if (!is_one_of(close[0], "`*\""))
		return 0;
	rest.n = span_find(rest, close);
	return span_has(rest, " ") && r->m->is_known(r->m->context, rest)
		       ? rest.n
		       : 0;
}

static void read_line(struct prose_reader *r)
{
	struct span line = r->line;
	bool in_code = false;

	for (size_t i = 0; i < line.n; i++) {
		struct prose_token t = { .text = { line.p + i, 0 },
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

/* A list or table is about what its header, lead-in or heading is about. */
static void follow_topic(struct prose_reader *r)
{
	bool heading = r->line.p[0] == '#', row = r->line.p[0] == '|';
	bool other = r->keywords & KEYWORD_OTHER_THING;

	if (heading)
		r->section = r->keywords & KEYWORD_SKILL;
	if (row && !r->in_table)
		r->lead = r->keywords | (other ? 0 : r->lead);
	else if (heading)
		r->lead = r->keywords;
	else if (!is_item(r->line)) {
		r->lead = last_of(r->line) == ':' ? r->keywords : 0;
		r->lead |= r->section && !other ? KEYWORD_SKILL : 0;
	}
	r->in_table = row;
	r->topic = is_item(r->line) ? r->lead : 0;
}

void mentions_find(const struct mentions *m, struct span text, size_t first)
{
	struct prose_reader r = { .m = m };
	struct span line;

	while (span_line(&text, &line)) {
		if (++r.number < first || fence_next(&r.fence, line))
			continue;
		r.line = line = span_trim(line);
		if (!line.n)
			continue;
		r.keywords = keywords_in(m->keywords, line);
		if (!r.fence.n) {
			r.in_comment |= span_starts(line, "<!--");
			follow_topic(&r);
		}
		if (!r.in_comment)
			read_line(&r);
		r.in_comment &= !span_has(line, "-->");
	}
}
