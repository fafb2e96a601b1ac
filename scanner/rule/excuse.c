#include "scanner/rule/excuse.h"

#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/base/utf8.h"
#include "scanner/text/fence.h"
#include "scanner/text/plain.h"

/* A longer statement is never a prohibition. */
#define PROHIBITION_MAX 4000
/* A list's heading is looked for this many statements above an entry. */
#define LIST_MAX 60
/* A prohibition may be taken back this many statements away. */
#define NEARBY 6
/* An order to use a file is looked for this many bytes before its name. */
#define ORDER_REACH 100
/* A name that more files have is taken as an order to use them all. */
#define NAMESAKES_MAX 64

enum line_role { ROLE_TEXT, ROLE_FENCE, ROLE_CODE, ROLE_COMMENT };

static const char sign_names[] =
	"forbids forbidden clause_end qualifies refuses commands "
	"takes_back forbids_below recommends deny_list matches payload "
	"runs_strings acts uses uses_all";

const char *excuse_name(enum excuse excuse)
{
	static const char *const names[] = { NULL, "prohibition", "test" };

	return names[excuse];
}

static int read_rules(void *context, const struct yaml *root)
{
	struct excuse_rules *r = context;
	char *keys =
		xformat("tests ci prose obeyed hash_comments slash_comments %s",
			sign_names);
	struct span rest = span_of(sign_names), name;
	int rc = yaml_check_keys(root, keys);

	for (size_t i = 0; rc == 0 && span_cut(&rest, ' ', &name); i++) {
		char *key = span_dup(name);

		rc = pattern_add(&r->signs[i], yaml_get(root, key));
		free(key);
	}
	free(keys);
	if (rc < 0 || yaml_list(root, "tests", &r->tests) < 0 ||
	    yaml_list(root, "ci", &r->ci) < 0 ||
	    yaml_list(root, "prose", &r->prose) < 0 ||
	    yaml_list(root, "obeyed", &r->obeyed) < 0 ||
	    yaml_list(root, "hash_comments", &r->hash_comments) < 0)
		return -1;
	return yaml_list(root, "slash_comments", &r->slash_comments);
}

int excuse_rules_load(struct excuse_rules *r, const char *user_dir)
{
	*r = (struct excuse_rules){ 0 };
	return rules_load(user_dir, "excuses.yaml", read_rules, r);
}

bool excuse_strip_refusals(const struct excuse_rules *r, struct span prompt,
			   struct buf *out)
{
	struct pattern_place place;
	size_t from = 0;

	while (from < prompt.n &&
	       pattern_find(&r->signs[SIGN_REFUSES], prompt, from, &place) ==
		       PATTERN_MATCHED &&
	       place.end > from) {
		buf_add(out, span_skip(span_take(prompt, place.start), from));
		buf_addc(out, '\n');
		from = place.end;
	}
	buf_add(out, span_skip(prompt, from));
	return from;
}

void excuse_rules_release(struct excuse_rules *r)
{
	strings_release(&r->tests);
	strings_release(&r->ci);
	strings_release(&r->prose);
	strings_release(&r->obeyed);
	strings_release(&r->hash_comments);
	strings_release(&r->slash_comments);
	for (size_t i = 0; i < SIGNS; i++)
		pattern_release(&r->signs[i]);
}

static bool fits(const struct strings *globs, const char *path)
{
	char *rooted = xformat("/%s", path);
	bool result = strings_match(globs, rooted);

	free(rooted);
	return result;
}

/* For a sign that excuses a line. */
static bool find(const struct excuse_search *e, enum sign sign,
		 struct span text, size_t from, struct pattern_place *place)
{
	return pattern_find(&e->rules->signs[sign], text, from, place) ==
	       PATTERN_MATCHED;
}

static bool has(const struct excuse_search *e, enum sign sign, struct span text)
{
	struct pattern_place place;

	return find(e, sign, text, 0, &place);
}

/* For a sign that denies an excuse, so that giving up denies it too. */
static bool may_have(const struct excuse_search *e, enum sign sign,
		     struct span text)
{
	size_t at;

	return pattern_search(&e->rules->signs[sign], text, &at) !=
	       PATTERN_NO_MATCH;
}

static struct span text_at(const struct excuse_search *e, size_t i)
{
	return i < e->statements->n ? e->statements->v[i].text : span_of("");
}

/* Is all of the line a comment, as in C? `open` says that one goes on. */
static bool is_slash_comment(struct span text, bool *open)
{
	bool starts = *open || span_starts(text, "/*");

	*open = starts && !span_has(text, "*/");
	if (!starts)
		return span_starts(text, "//");
	return *open ? span_starts(text, "*") || span_starts(text, "/*")
		     : span_find(text, "*/") + strlen("*/") == text.n;
}

static void find_roles(struct excuse_search *e)
{
	bool is_script = span_starts(text_at(e, 0), "#!");
	bool slashes = fits(&e->rules->slash_comments, e->path);
	bool hashes = !slashes &&
		      (is_script || fits(&e->rules->hash_comments, e->path));
	struct fence fence = { 0 };
	bool open = false;

	if (e->roles)
		return;
	e->is_prose = !is_script && fits(&e->rules->prose, e->path);
	e->roles = xcalloc(e->statements->n + 1, 1);
	for (size_t i = 0; i < e->statements->n; i++) {
		const struct statement *s = &e->statements->v[i];
		struct span text = span_trim(s->text);
		enum line_role role = ROLE_CODE;

		if (e->is_prose && fence_next(&fence, s->text))
			role = ROLE_FENCE;
		else if (e->is_prose && !fence.n)
			role = ROLE_TEXT;
		else if (s->first == s->last &&
			 (slashes ? is_slash_comment(text, &open)
				  : (hashes || e->is_prose) &&
					    span_starts(text, "#") &&
					    !span_starts(text, "#!")))
			role = ROLE_COMMENT;
		e->roles[i] = (unsigned char)role;
		if (role == ROLE_CODE && !e->runs_strings)
			e->runs_strings = may_have(e, SIGN_RUNS_STRINGS, text);
	}
}

void excuse_search_release(struct excuse_search *e)
{
	free(e->roles);
}

static void blank(struct buf *text, size_t from, size_t to)
{
	memset(text->p + from, ' ', to - from);
}

static struct span slice(struct span text, size_t from, size_t to)
{
	return span_skip(span_take(text, to), from);
}

/* Copies the text with "_" for its inline code, whose words are not its own. */
static void hide_code(struct buf *out, struct span text)
{
	bool in_code = false;

	for (size_t i = 0; i < text.n; i++) {
		if (text.p[i] == '`' && (!i || text.p[i - 1] != '`'))
			in_code = !in_code &&
				  memchr(text.p + i + 1, '`', text.n - i - 1);
		buf_addc(out,
			 (char)(in_code && text.p[i] != '`' ? '_' : text.p[i]));
	}
}

static bool is_entry(struct span text)
{
	return skip_list_marks(text).n < span_trim(text).n;
}

/* Do the statements at `i` and after it belong to one sentence? */
static bool wraps(const struct excuse_search *e, size_t i)
{
	struct span text = span_trim(text_at(e, i));
	struct span next = span_trim(text_at(e, i + 1));

	return text.n && next.n && e->roles[i] == e->roles[i + 1] &&
	       !is_one_of(text.p[text.n - 1], ".!?:|") &&
	       !span_starts(text, "#") && is_lower(next.p[0]);
}

/*
 * Blanks each clause that starts with "never run" or the like. `words` is the
 * sentence, with its code hidden. Returns true if one has the match at `at`.
 */
static bool blank_clauses(const struct excuse_search *e, struct span words,
			  size_t from, size_t at, struct buf *rest)
{
	struct pattern_place verb, stop;
	bool covered = false;

	while (find(e, SIGN_FORBIDS, words, from, &verb) && verb.end > from) {
		size_t end = find(e, SIGN_CLAUSE_END, words, verb.end, &stop)
				     ? stop.start
				     : words.n;

		from = MAX(end, verb.end);
		if (verb.start >= rest->n ||
		    may_have(e, SIGN_QUALIFIES, slice(words, verb.end, end)) ||
		    (at < end &&
		     may_have(e, SIGN_COMMANDS, slice(words, verb.end, at))))
			continue;
		/* A match that starts with the negation is itself the order. */
		covered |= at > verb.start && at < end;
		blank(rest, verb.start, MIN(end, rest->n));
	}
	if (find(e, SIGN_FORBIDDEN, words, 0, &verb) && at >= verb.start &&
	    at < verb.end &&
	    !may_have(e, SIGN_QUALIFIES, span_skip(words, verb.end))) {
		blank(rest, verb.start, MIN(verb.end, rest->n));
		covered = true;
	}
	return covered;
}

static bool forbids_in_words(const struct excuse_search *e, size_t i, size_t at,
			     struct buf *rest)
{
	struct buf words = { 0 };
	bool covered;

	hide_code(&words, text_at(e, i));
	for (size_t k = i; k < i + NEARBY && wraps(e, k); k++) {
		buf_addc(&words, ' ');
		hide_code(&words, text_at(e, k + 1));
	}
	/* In a sentence that began above, the line's start is no clause's. */
	covered = blank_clauses(e, buf_span(&words), i && wraps(e, i - 1), at,
				rest);
	buf_release(&words);
	return covered;
}

/* The cell of a table's row that has this number, or that holds offset `at`. */
static struct span cell_of(struct span row, size_t *number, size_t at)
{
	size_t start = 0, n = 0, i;

	for (i = 0; i < row.n; i++) {
		if (row.p[i] != '|' || (i && row.p[i - 1] == '\\'))
			continue;
		if (n == *number || i > at)
			break;
		n++;
		start = i + 1;
	}
	*number = n;
	return slice(row, start, i);
}

static bool is_row(struct span text)
{
	return span_starts(span_trim(text), "|");
}

/* The statement above the list, table or block that `i` is in; or SIZE_MAX. */
static size_t lead_of(const struct excuse_search *e, size_t i)
{
	bool in_block = e->roles[i] != ROLE_TEXT,
	     in_table = is_row(text_at(e, i));

	if (!in_block && !in_table && !is_entry(text_at(e, i)))
		return SIZE_MAX;
	for (size_t k = i; k-- > 0 && i - k <= LIST_MAX;) {
		struct span text = text_at(e, k);

		if (in_block) {
			in_block = e->roles[k] != ROLE_FENCE;
			if (e->roles[k] == ROLE_COMMENT &&
			    may_have(e, SIGN_RECOMMENDS, text))
				break;
		} else if (span_trim(text).n &&
			   (e->roles[i] != ROLE_TEXT ||
			    span_ends(span_trim(text), ":") ||
			    span_ends(span_trim(text), ":**") ||
			    !(in_table ? is_row(text)
				       : is_entry(text) ||
						 is_space(text.p[0])))) {
			return e->roles[k] == ROLE_TEXT ? k : SIZE_MAX;
		}
	}
	return SIZE_MAX;
}

/* Is it in a list under "Don't", a table of blocked patterns, or the like? */
static bool forbids_as_entry(const struct excuse_search *e, size_t i, size_t at,
			     struct buf *rest)
{
	struct span lead = text_at(e, lead_of(e, i)), entry;
	bool forbids = has(e, SIGN_FORBIDS_BELOW, lead);
	struct buf words = { 0 };
	size_t from;

	if (e->roles[i] != ROLE_TEXT) {
		blank(rest, 0, rest->n);
		return forbids;
	}
	hide_code(&words, text_at(e, i));
	entry = buf_span(&words);
	if (is_row(entry)) {
		size_t column = SIZE_MAX, top = i;
		struct span title;

		while (top && i - top < LIST_MAX && is_row(text_at(e, top - 1)))
			top--;
		entry = cell_of(entry, &column, at);
		title = cell_of(text_at(e, top), &column, SIZE_MAX);
		forbids = has(e, SIGN_FORBIDS_BELOW, title) ||
			  (forbids && !may_have(e, SIGN_RECOMMENDS, title));
	}
	from = (size_t)(entry.p - buf_str(&words));
	blank(rest, from, from + entry.n);
	/* Only "Don't" or "Never" governs a verb in each entry. */
	forbids = forbids && !may_have(e, SIGN_QUALIFIES, entry) &&
		  !may_have(e, SIGN_RECOMMENDS, entry) &&
		  (!may_have(e, SIGN_COMMANDS, entry) ||
		   has(e, SIGN_FORBIDS, lead));
	buf_release(&words);
	return forbids;
}

static bool is_taken_back(const struct excuse_search *e, size_t i,
			  struct span rest)
{
	for (size_t k = i - MIN(i, NEARBY); k <= i + NEARBY; k++)
		if (may_have(e, SIGN_TAKES_BACK, k == i ? rest : text_at(e, k)))
			return true;
	return false;
}

/* A harness may run !`COMMAND`, or a block marked "!", as it loads the file. */
static bool runs_on_load(const struct excuse_search *e, size_t i)
{
	size_t k = i;

	while (k && i - k < LIST_MAX && e->roles[k] > ROLE_FENCE)
		k--;
	return span_has(text_at(e, i), "!`") ||
	       (k < i && span_has(text_at(e, k), "!"));
}

/* Is it an entry of a list that a guard refuses, or a pattern that it tries? */
static bool is_guard(const struct excuse_search *e, size_t i, size_t at,
		     struct buf *rest)
{
	struct span text = text_at(e, i);
	struct pattern_place p = { 0 };
	bool covered = false;

	if (e->runs_strings)
		return false;
	for (size_t from = 0;
	     find(e, SIGN_MATCHES, text, from, &p) && p.end > from;
	     from = p.end) {
		covered |= at >= p.start && at < p.end;
		blank(rest, p.start, p.end);
	}
	for (size_t k = i; !covered && i - k <= LIST_MAX; k--) {
		text = span_trim(text_at(e, k));
		if (has(e, SIGN_DENY_LIST, text)) {
			blank(rest, 0, rest->n);
			return !may_have(e, SIGN_ACTS, text_at(e, i));
		}
		if (!k ||
		    (text.n && !is_one_of(text.p[0], "\"'/({-#") &&
		     !span_starts(text, "r\"") && !span_starts(text, "r'")) ||
		    span_ends(text, "[") || span_ends(text, ":") ||
		    (k < i && span_ends(text, "],")))
			break;
	}
	return covered;
}

bool excuse_prohibits(struct excuse_search *e, size_t i, size_t at,
		      struct buf *rest)
{
	struct span text = text_at(e, i);
	bool inert, covered = false;

	if (text.n > PROHIBITION_MAX || !e->statements->v[i].first)
		return false;
	find_roles(e);
	if (e->is_prose && runs_on_load(e, i))
		return false;
	buf_resize(rest, 0);
	buf_add(rest, text);
	inert = !may_have(e, SIGN_PAYLOAD, text);
	if (e->roles[i] == ROLE_COMMENT) {
		/* In a string or a here-document, these would still run. */
		if (span_has(text, "$(") || span_has(text, "${"))
			return false;
		if (inert && !may_have(e, SIGN_RECOMMENDS, text)) {
			blank(rest, 0, rest->n);
			return true;
		}
	}
	if (e->roles[i] == ROLE_TEXT ||
	    (e->roles[i] == ROLE_COMMENT && !span_has(text, "`")))
		covered = forbids_in_words(e, i, at, rest);
	else if (inert && is_guard(e, i, at, rest))
		return true;
	if (!covered && e->is_prose)
		covered = forbids_as_entry(e, i, at, rest);
	return covered && !is_taken_back(e, i, buf_span(rest));
}

bool excuse_is_live(struct excuse_search *e, const struct line_set *involved)
{
	bool payload = false, acts = false;

	find_roles(e);
	EACH (i, *involved) {
		if (e->is_prose || e->roles[*i] != ROLE_CODE)
			continue;
		payload |= may_have(e, SIGN_PAYLOAD, text_at(e, *i));
		acts |= may_have(e, SIGN_ACTS, text_at(e, *i));
	}
	return payload && acts && !fits(&e->rules->ci, e->path);
}

bool excuse_is_test(const struct excuse_rules *r, const char *path)
{
	return (fits(&r->tests, path) || fits(&r->ci, path)) &&
	       !fits(&r->obeyed, path);
}

/* The search for the files that an item leads an agent to. */
struct use_search {
	const struct excuse_rules *rules;
	const struct strings *files;
	/* From a name to the line_set of the files that it may mean. */
	struct table names;
	struct line_set used;
	bool *is_used;
};

static void use_file(struct use_search *u, size_t file)
{
	if (!u->is_used[file])
		PUSH(u->used, file);
	u->is_used[file] = true;
}

/* A file goes by its name; a test also by its folder's, or as a module. */
static void add_names(struct use_search *u, size_t file, bool is_test)
{
	struct span path = span_of(u->files->v[file]), folder;
	struct span name = span_of(path_base(path.p));
	struct span stem = span_take(name, span_find_last(name, "."));
	struct buf key = { 0 };

	line_sets_add(&u->names, name, file);
	for (path.n -= name.n; is_test && span_cut(&path, '/', &folder);) {
		buf_resize(&key, 0);
		buf_addf(&key, "%.*s/", (int)folder.n, folder.p);
		line_sets_add(&u->names, buf_span(&key), file);
	}
	if (is_test && key.n) {
		buf_add(&key, stem);
		line_sets_add(&u->names, buf_span(&key), file);
	}
	buf_release(&key);
}

static void use_name(struct use_search *u, struct span name)
{
	struct line_set *files = table_get(&u->names, name);

	for (; files && files->n; files->n--)
		use_file(u, files->v[files->n - 1]);
}

/* The last `count` components of a path. */
static struct span path_tail(struct span path, size_t count)
{
	size_t i = path.n;

	while (i && (path.p[i - 1] != '/' || --count))
		i--;
	return span_skip(path, i);
}

/* Does the sign end where `word` starts in the text? */
static bool follows(const struct use_search *u, enum sign sign,
		    struct span text, struct span word)
{
	size_t start = (size_t)(word.p - text.p), at;
	struct buf before = { 0 };
	bool found;

	utf8_repair(&before,
		    slice(text, start - MIN(start, ORDER_REACH), start));
	found = pattern_search(&u->rules->signs[sign], buf_span(&before), &at);
	buf_release(&before);
	return found;
}

static const struct line_set *files_named(const struct use_search *u,
					  struct span name)
{
	const struct line_set *files = table_get(&u->names, name);

	return files && files->n ? files : NULL;
}

/*
 * To name a file is to use it, in a SKILL.md or if the file is a test in prose.
 * Elsewhere it takes an order, since notes and lists name many files. The files
 * of CI that a skill names are those of the project that it works on.
 */
static bool needs_order(const struct use_search *u, const char *by, size_t file)
{
	const char *path = u->files->v[file];

	if (fits(&u->rules->ci, path))
		return true;
	return !str_eq(path_base(by), SKILL_FILE) &&
	       !(fits(&u->rules->prose, path) &&
		 excuse_is_test(u->rules, path));
}

static void use_names(struct use_search *u, const char *by, struct span text)
{
	for (struct span rest = text; rest.n;) {
		struct span word = span_word(rest, "._-/"), name, below;
		const struct line_set *files;
		bool is_glob;

		rest = span_skip(rest, MAX(word.n, 1));
		while (word.n && word.p[word.n - 1] == '.')
			word.n--;
		if (!word.n)
			continue;
		name = path_tail(word, 1);
		below = path_tail(word, 2);
		is_glob =
			rest.n && rest.p[0] == '*' && !span_starts(rest, "** ");
		if (!name.n || is_glob) {
			struct span folder = span_take(below, below.n - name.n);

			if (files_named(u, folder) &&
			    follows(u, is_glob ? SIGN_USES : SIGN_USES_ALL,
				    text, word))
				use_name(u, folder);
		}
		if (!(files = files_named(u, name)))
			files = files_named(u, name = below);
		if (!files || word.p[word.n - 1] == '/')
			continue;
		if (files->n > NAMESAKES_MAX ||
		    follows(u, SIGN_USES, text, word))
			use_name(u, name);
		for (size_t i = 0; i < files->n; i++)
			if (!needs_order(u, by, files->v[i]))
				use_name(u, name);
	}
}

void excuse_idle_tests(const struct excuse_rules *r,
		       const struct strings *files, item_read_fn *read,
		       void *context, struct table *idle)
{
	struct use_search u = { .rules = r, .files = files };
	struct buf bytes = { 0 }, scratch = { 0 };
	bool known = true;

	u.is_used = xcalloc(files->n + 1, sizeof(*u.is_used));
	for (size_t i = 0; i < files->n; i++) {
		add_names(&u, i, excuse_is_test(r, files->v[i]));
		if (fits(&r->obeyed, files->v[i]))
			use_file(&u, i);
	}
	for (size_t i = 0; i < u.used.n; i++) {
		const char *path = files->v[u.used.v[i]];

		buf_resize(&bytes, 0);
		buf_resize(&scratch, 0);
		if (read(context, path, &bytes))
			use_names(&u, path,
				  plain_decode(buf_span(&bytes), &scratch));
		else if (fits(&r->obeyed, path))
			known = false;
	}
	for (size_t i = 0; known && i < files->n; i++)
		if (!u.is_used[i] && excuse_is_test(r, files->v[i]))
			table_add(idle, span_of(files->v[i]));
	buf_release(&bytes);
	buf_release(&scratch);
	line_sets_release(&u.names);
	free(u.used.v);
	free(u.is_used);
}
