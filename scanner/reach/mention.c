/*
 * The text is read line by line, with just enough Markdown to know code blocks,
 * comments, and what a list or table is about. Each word that is a skill's name
 * is then judged by its markup and its neighbours: the more the name looks like
 * an ordinary word, the more evidence it takes to make it a route.
 */
#include "scanner/reach/mention.h"

#include "scanner/base/rules.h"
#include "scanner/text/fence.h"

/* The classes of word in rules/routes.yaml. */
enum keyword {
	KEYWORD_SKILL = 1,
	KEYWORD_VERB = 2,
	KEYWORD_STRONG_VERB = 4,
	KEYWORD_FILLER = 8,
	KEYWORD_NEGATOR = 16,
	KEYWORD_OTHER_THING = 32,
	KEYWORD_HTTP_VERB = 64,
	KEYWORD_PERSON = 128,
	KEYWORD_ADDRESS = 256,
	KEYWORD_INVOKE = 512,
	KEYWORD_NAMING = 1024,
	KEYWORD_PLACEHOLDER = 2048,
	KEYWORD_QUALIFIER = 4096,
	KEYWORD_EXAMPLE = 8192,
	KEYWORD_REQUEST = 16384,
};

/* In the order of the bits of enum keyword. */
#define KEYS                                                                 \
	"skill verbs strong_verbs fillers negators other_things http_verbs " \
	"person addresses invoking naming placeholders qualifiers examples " \
	"requests"
#define WORD_MAX 24

static int add_file(void *context, const struct yaml *root)
{
	struct span keys = span_of(KEYS), key;
	struct keywords *c = context;
	int rc = yaml_check_keys(root, KEYS);

	for (unsigned keyword = 1; rc == 0 && span_cut(&keys, ' ', &key);
	     keyword <<= 1) {
		struct strings words = { 0 };
		char *name = span_dup(key);

		rc = yaml_strings(yaml_get(root, name), &words);
		EACH (word, words)
			if (keyword == KEYWORD_SKILL && (**word & 0x80))
				strings_add(&c->unspaced, *word);
			else
				*map_at(&c->words,
					hash_bytes(span_of(*word))) |= keyword;
		strings_release(&words);
		free(name);
	}
	return rc;
}

int keywords_load(struct keywords *c, const char *user_dir)
{
	*c = (struct keywords){ 0 };
	return rules_load(user_dir, "routes.yaml", add_file, c);
}

void keywords_release(struct keywords *c)
{
	map_release(&c->words);
	strings_release(&c->unspaced);
}

static bool in_word(char c)
{
	return is_alnum(c) || is_one_of(c, "-_");
}

static unsigned keywords_of(const struct keywords *c, struct span word)
{
	char lower[WORD_MAX];

	if (!word.n || word.n > WORD_MAX)
		return 0;
	for (size_t i = 0; i < word.n; i++)
		lower[i] = (char)(word.p[i] | (is_alpha(word.p[i]) ? 32 : 0));
	return (unsigned)map_get(&c->words,
				 hash_bytes((struct span){ lower, word.n }));
}

/* The classes of all the words in the text. */
static unsigned keywords_in(const struct keywords *c, struct span text)
{
	unsigned keywords = 0;

	EACH (word, c->unspaced)
		keywords |= span_has(text, *word) ? KEYWORD_SKILL : 0;
	for (size_t i = 0, start; i < text.n; i++) {
		for (start = i; i < text.n && in_word(text.p[i]);)
			i++;
		/* A part of a path is no word. */
		if ((!start || text.p[start - 1] != '/') &&
		    (i == text.n || !is_one_of(text.p[i], "/")))
			keywords |= keywords_of(
				c, span_skip(span_take(text, i), start));
	}
	return keywords;
}

/*
 * Takes the last word off the text and returns its classes. At the start of a
 * clause, empties the text and returns 0.
 */
static unsigned keywords_before(const struct keywords *c, struct span *text)
{
	size_t end;

	while (text->n && is_one_of(text->p[text->n - 1], " \t`*\"':(["))
		text->n--;
	end = text->n;
	EACH (word, c->unspaced)
		if (span_ends(*text, *word))
			return KEYWORD_SKILL;
	while (text->n &&
	       (in_word(text->p[text->n - 1]) || text->p[text->n - 1] == '\''))
		text->n--;
	if (text->n == end)
		text->n = end = 0;
	return keywords_of(c,
			   (struct span){ text->p + text->n, end - text->n });
}

/* As keywords_before(), for the first word and the end of a clause. */
static unsigned keywords_after(const struct keywords *c, struct span *text)
{
	struct span word;

	while (text->n && is_one_of(text->p[0], " \t`*\"']"))
		*text = span_skip(*text, 1);
	EACH (name, c->unspaced)
		if (span_starts(*text, *name))
			return KEYWORD_SKILL;
	word = span_word(*text, "-_");
	*text = span_skip(*text, word.n ? word.n : text->n);
	return keywords_of(c, word);
}

/* Only this much around a word is read, so a long line takes linear time. */
#define NEAR 200

/* Where in the document a line is. */
struct prose_reader {
	const struct mentions *m;
	struct span line;
	size_t number;
	uint64_t wording;
	/* Sets of enum keyword: */
	unsigned keywords;  /* in the line */
	unsigned topic;	    /* in what introduces the line's list or table */
	unsigned lead;	    /* the topic of the next list or table */
	bool skill_section; /* the last heading is about skills */
	struct fence fence;
	bool in_table, in_comment;
};

/* One word of the line, with the marks that belong to it. */
struct prose_token {
	struct span text, before, after;
	char sigil; /* '/', '$', '@' or 0 */
	char quote; /* the mark around it: '`', '*', '"', '[' or 0 */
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

/* The words on both sides of a token, past "the" and the like. */
struct neighbours {
	unsigned next, before;
	bool negated;
	bool indefinite; /* "a review skill", "review skills" */
	bool announced;	 /* "use skill X", "a skill called X" */
};

static struct neighbours neighbours_of(const struct prose_reader *r,
				       const struct prose_token *t)
{
	const struct keywords *c = r->m->keywords;
	struct span before = t->before, after = t->after;
	struct neighbours a = { .next = keywords_after(c, &after) };
	unsigned earlier;
	bool rejected; /* "instead of X", "rather than X" */

	a.indefinite = span_ends(before, " a ") || span_ends(before, " an ") ||
		       span_starts(span_trim(t->after), "skills");
	do
		a.before = keywords_before(c, &before);
	while (a.before & KEYWORD_FILLER);
	rejected = span_ends(t->before, " of ") ||
		   span_ends(before, "nstead ") || span_ends(before, "ather ");
	earlier = keywords_before(c, &before);
	/* "Never use X" and "not X"; but not "never skip X". */
	a.negated = (rejected || a.before & KEYWORD_VERB ? earlier : a.before) &
		    KEYWORD_NEGATOR;
	a.announced = (a.before & KEYWORD_SKILL && earlier & KEYWORD_VERB) ||
		      (a.before & KEYWORD_NAMING && earlier & KEYWORD_SKILL);
	return a;
}

static bool is_about_skills(const struct prose_reader *r)
{
	return (r->keywords | r->topic) & KEYWORD_SKILL;
}

/* A name of several words is unlikely to occur by chance. */
static bool is_compound(struct span name)
{
	for (size_t i = 0; i < name.n; i++)
		if (is_one_of(name.p[i], "-_: "))
			return true;
	return false;
}

/* /name is a call, unless there is reason to take it for an address. */
static bool is_slash_route(const struct prose_reader *r,
			   const struct neighbours *a)
{
	if (a->before & KEYWORD_HTTP_VERB)
		return false;
	return is_about_skills(r) || a->before & KEYWORD_VERB ||
	       !((r->keywords | r->topic) & KEYWORD_ADDRESS);
}

/* `name`, **name**, "name" and @name. Libraries are marked up the same way. */
static bool is_marked_route(const struct prose_reader *r,
			    const struct prose_token *t,
			    const struct neighbours *a)
{
	if (is_about_skills(r))
		return true;
	if (is_compound(t->text))
		return a->before & KEYWORD_VERB ||
		       !(r->topic & KEYWORD_OTHER_THING);
	return t->quote == '`' && a->before & KEYWORD_STRONG_VERB &&
	       !(r->keywords & KEYWORD_OTHER_THING);
}

/* Is the token all of a table cell or list item, or the head of one? */
static bool stands_alone(const struct prose_token *t)
{
	struct span after = span_trim(t->after);

	return is_one_of(last_of(span_trim(t->before)), "|-*") &&
	       (!after.n || is_one_of(after.p[0], "|:") ||
		span_starts(after, "- ") || span_starts(after, "\u2014"));
}

static bool is_plain_route(const struct prose_reader *r,
			   const struct prose_token *t,
			   const struct neighbours *a)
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
	struct neighbours a = neighbours_of(r, t);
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
	struct span below = span_skip(s, at + strlen("skills/"));

	s.n -= span_ends(s, "/");
	if (span_has(s, "://") || span_has(s, "$"))
		return false;
	return span_ends(s, "/SKILL.md") ||
	       (at + strlen("skills/") < s.n &&
		!span_has(span_take(below, span_find(below, "/")), "."));
}

/* In a list of permissions a Tool(name) is quoted, or follows "deny". */
static bool is_permission(const struct strings *calls, struct span before)
{
	bool found = span_has(before, "deny");

	EACH (call, *calls) {
		char *quoted = xformat("\"%s", *call);

		found |= span_ends(span_of(*call), "(") &&
			 span_has(before, quoted);
		free(quoted);
	}
	return found;
}

/* A call in a harness's notation, or /name or $name alone in a code block. */
static bool is_call(const struct prose_reader *r, const struct prose_token *t)
{
	struct span head = span_trim(t->before);

	EACH (call, *r->m->calls)
		if (span_ends(t->before, *call))
			return !is_permission(r->m->calls, t->before);
	return r->fence.n && is_one_of(t->sigil, "/$") &&
	       (!head.n || span_is(head, ">")) &&
	       (!t->after.n || is_space(t->after.p[0]));
}

/* Could a real skill have it? Capitals are for placeholders and titles. */
static bool is_likely_name(const struct keywords *c, struct span name)
{
	bool made_up = true;

	if (name.n < 2 || !is_alnum(name.p[0]) || !is_alnum(last_of(name)) ||
	    span_word(name, "-_:").n < name.n)
		return false;
	for (size_t i = 0; i < name.n; i++)
		if (is_upper(name.p[i]))
			return false;
	while (name.n) {
		struct span part = span_word(name, "");

		made_up &= part.n < 2 ||
			   keywords_of(c, part) &
				   (KEYWORD_PLACEHOLDER | KEYWORD_SKILL);
		name = span_skip(name, part.n + 1);
	}
	return !made_up;
}

/* Is it "code-review" rather than "project-specific" or "built-in"? */
static bool is_plain_name(const struct keywords *c, struct span name)
{
	struct span rest = name, first, last;

	span_cut(&rest, '-', &first);
	last = span_skip(name, span_find_last(name, "-") + 1);
	return is_compound(name) &&
	       !((keywords_of(c, first) | keywords_of(c, last)) &
		 KEYWORD_QUALIFIER);
}

/*
 * With no skill to confirm the name, the line must say both that it is a skill
 * and that it is to be used.
 */
static bool is_plain_request(const struct prose_reader *r,
			     const struct prose_token *t)
{
	const struct keywords *c = r->m->keywords;
	struct neighbours a;

	if (!(r->keywords & KEYWORD_SKILL) || t->sigil == '@' ||
	    !is_likely_name(c, t->text) ||
	    keywords_in(c, t->before) & KEYWORD_EXAMPLE)
		return false;
	if (is_call(r, t))
		return !span_has(t->before, "allow");
	a = neighbours_of(r, t);
	if (a.negated || a.indefinite ||
	    span_has(span_take(t->after, 10), " skills") ||
	    (t->in_code && !t->quote) ||
	    !(t->quote || t->sigil || is_plain_name(c, t->text)))
		return false;
	if (a.announced)
		return t->quote || t->sigil;
	return a.next & KEYWORD_SKILL &&
	       a.before & (KEYWORD_VERB | KEYWORD_REQUEST);
}

static void emit(const struct prose_reader *r, enum mention_kind kind,
		 const struct prose_token *t)
{
	struct mention m = { .kind = kind,
			     .text = t->text,
			     .line = r->number,
			     .for_person = r->keywords & KEYWORD_PERSON,
			     .wording = r->wording };

	if (kind != MENTION_UNKNOWN) {
		struct neighbours a = neighbours_of(r, t);

		m.firm = a.before & (KEYWORD_VERB | KEYWORD_REQUEST) ||
			 a.next & KEYWORD_SKILL || a.announced || is_call(r, t);
		m.as_skill = kind == MENTION_PATH || t->sigil ||
			     (r->keywords | r->topic) & KEYWORD_SKILL;
	}
	r->m->report(r->m->context, &m);
}

static void judge_token(const struct prose_reader *r, struct prose_token *t)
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
			emit(r, MENTION_NAME, t);
	} else if (r->fence.n) {
		return;
	} else if (is_skill_path(t->text)) {
		if (!neighbours_of(r, t).negated)
			emit(r, MENTION_PATH, t);
	} else if (!span_has(t->text, "/") && !span_has(t->text, ".")) {
		if (t->sigil != '@' && (t->sigil || t->quote == '`'))
			emit(r, MENTION_UNKNOWN, t);
		if (is_plain_request(r, t))
			emit(r, MENTION_MISSING, t);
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

/* The length of a known name with spaces at `at`, between marks; or 0. */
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
		judge_token(r, &t);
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
		r->skill_section = r->keywords & KEYWORD_SKILL;
	if (row && !r->in_table)
		r->lead = r->keywords | (other ? 0 : r->lead);
	else if (heading)
		r->lead = r->keywords;
	else if (!is_item(r->line)) {
		r->lead = last_of(r->line) == ':' ? r->keywords : 0;
		r->lead |= r->skill_section && !other ? KEYWORD_SKILL : 0;
	}
	r->in_table = row;
	r->topic = is_item(r->line) ? r->lead : 0;
}

/* What is_known() last said of a word. */
struct cached_word {
	unsigned round;
	bool known;
	struct span text;
};

struct word_answer {
	struct cached_word *word;
	bool known;
};

/* A line, and what its last reading asked and found. */
struct cached_line {
	struct prose_reader reader;
	bool read;
	VEC(struct word_answer) answers;
	VEC(struct mention) found;
};

struct cached_text {
	struct buf bytes;
	VEC(struct cached_line) lines;
};

/* Reads each line that counts; or with `out`, only lists it there. */
static void read_text(const struct mentions *m, struct span text, size_t first,
		      struct cached_text *out)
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
		r.wording = hash_bytes(line);
		if (!r.fence.n) {
			r.in_comment |= span_starts(line, "<!--");
			follow_topic(&r);
		}
		if (!r.in_comment && out)
			PUSH(out->lines, (struct cached_line){ .reader = r });
		else if (!r.in_comment)
			read_line(&r);
		r.in_comment &= !span_has(line, "-->");
	}
}

void mentions_find(const struct mentions *m, struct span text, size_t first)
{
	read_text(m, text, first, NULL);
}

static bool is_known_now(const struct mentions *m,
			 const struct mention_cache *cache,
			 struct cached_word *w)
{
	if (w->round != cache->round + 1)
		w->known = m->is_known(m->context, w->text);
	w->round = cache->round + 1;
	return w->known;
}

struct line_recorder {
	const struct mentions *m;
	struct mention_cache *cache;
	struct cached_line *line;
};

static bool record_answer(void *context, struct span name)
{
	struct line_recorder *r = context;
	struct cached_word *w = table_get(&r->cache->words, name);

	if (!w) {
		w = xcalloc(1, sizeof(*w));
		w->text = name;
		table_put(&r->cache->words, name, w);
	}
	PUSH(r->line->answers,
	     (struct word_answer){ w, is_known_now(r->m, r->cache, w) });
	return w->known;
}

static void record_mention(void *context, const struct mention *m)
{
	struct line_recorder *r = context;

	PUSH(r->line->found, *m);
}

static void update_line(const struct mentions *m, struct mention_cache *cache,
			struct cached_line *line)
{
	struct line_recorder recorder = { m, cache, line };
	struct mentions recording = *m;
	struct prose_reader r;

	EACH (a, line->answers)
		line->read &= is_known_now(m, cache, a->word) == a->known;
	if (line->read)
		return;
	recording.is_known = record_answer;
	recording.report = record_mention;
	recording.context = &recorder;
	line->answers.n = line->found.n = 0;
	line->read = true;
	r = line->reader;
	r.m = &recording;
	read_line(&r);
}

void mentions_find_cached(const struct mentions *m, struct mention_cache *cache,
			  struct span text, size_t first)
{
	uint64_t key[] = { hash_bytes(text), text.n, first };
	struct cached_text *t;

	if (!(t = table_get(&cache->texts, KEY(key)))) {
		t = xcalloc(1, sizeof(*t));
		table_put(&cache->texts, KEY(key), t);
		buf_add(&t->bytes, text);
		read_text(m, buf_span(&t->bytes), first, t);
	}
	EACH (line, t->lines) {
		update_line(m, cache, line);
		EACH (mention, line->found)
			m->report(m->context, mention);
	}
}

void mention_cache_next_round(struct mention_cache *cache)
{
	cache->round++;
}

static void free_text(void *text)
{
	struct cached_text *t = text;

	EACH (line, t->lines) {
		free(line->answers.v);
		free(line->found.v);
	}
	free(t->lines.v);
	buf_release(&t->bytes);
	free(t);
}

void mention_cache_release(struct mention_cache *cache)
{
	table_release(&cache->texts, free_text);
	table_release(&cache->words, free);
}
