#include "scanner/rule/traits.h"

#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/base/utf8.h"
#include "scanner/rule/hits.h"
#include "scanner/shell/shell.h"
#include "scanner/text/diff.h"
#include "scanner/text/fence.h"
#include "scanner/text/url.h"
#include "scanner/text/vocabulary.h"

#define SHELLS "sh bash dash zsh ksh"

enum rank { RANK_NOTABLE, RANK_USUAL, RANK_EVERYDAY };

/* A statement: a line of the file, or several that backslashes join. */
struct joined_line {
	size_t line;
	struct buf text; /* valid UTF-8, without NULs */
};

struct file_search {
	const struct trait_search *search;
	const struct trait_rules *rules;
	VEC(struct joined_line) statements;
	const struct joined_line *current;
	bool is_prose, whole;

	/* The piece of shell that is being read: */
	struct span code;
	const struct joined_line *code_start; /* each of its lines is one */
	size_t counted, newlines; /* so many are before that offset */
	bool doubtful;		  /* it may be no command at all */
};

const char *trait_kind_name(enum trait_kind kind)
{
	static const char *const names[] = { "finding", "hook",	    "command",
					     "package", "host",	    "script",
					     "program", "function", NULL };

	return names[kind];
}

static int read_rules(void *context, const struct yaml *root)
{
	struct trait_rules *r = context;

	if (yaml_check_keys(root, "hooks shell_scripts scripts minor ordinary "
				  "notable familiar subcommands embedded "
				  "risky") < 0 ||
	    yaml_strings(yaml_get(root, "hooks"), &r->hooks) < 0 ||
	    yaml_strings(yaml_get(root, "shell_scripts"), &r->shell_scripts) <
		    0 ||
	    yaml_strings(yaml_get(root, "scripts"), &r->scripts) < 0 ||
	    yaml_strings(yaml_get(root, "minor"), &r->minor) < 0 ||
	    yaml_strings(yaml_get(root, "ordinary"), &r->ordinary) < 0 ||
	    yaml_strings(yaml_get(root, "notable"), &r->notable) < 0 ||
	    yaml_strings(yaml_get(root, "familiar"), &r->familiar) < 0 ||
	    yaml_strings(yaml_get(root, "subcommands"), &r->subcommands) < 0 ||
	    pattern_add(&r->embedded, yaml_get(root, "embedded")) < 0)
		return -1;
	return pattern_add(&r->risky, yaml_get(root, "risky"));
}

int trait_rules_load(struct trait_rules *r, const char *user_dir)
{
	*r = (struct trait_rules){ 0 };
	if (rulebook_load(&r->book, user_dir) < 0)
		return -1;
	return rules_load(user_dir, "traits.yaml", read_rules, r);
}

void trait_rules_release(struct trait_rules *r)
{
	rulebook_release(&r->book);
	strings_release(&r->hooks);
	strings_release(&r->shell_scripts);
	strings_release(&r->scripts);
	strings_release(&r->minor);
	strings_release(&r->ordinary);
	strings_release(&r->notable);
	strings_release(&r->familiar);
	strings_release(&r->subcommands);
	pattern_release(&r->embedded);
	pattern_release(&r->risky);
}

static bool path_fits(const struct strings *globs, const char *path)
{
	char *rooted = xformat("/%s", path);
	bool fits = strings_match(globs, rooted);

	free(rooted);
	return fits;
}

enum trait_kind traits_of_file(const struct trait_rules *r, const char *path,
			       unsigned mode, struct span bytes)
{
	bool runs = span_starts(bytes, "#!") || span_starts(bytes, "\177ELF");

	if (fence_applies(path) && !runs)
		return TRAIT_NONE;
	if (path_fits(&r->hooks, path))
		return TRAIT_HOOK;
	if (runs || (mode & 0111) || path_fits(&r->shell_scripts, path) ||
	    path_fits(&r->scripts, path))
		return TRAIT_SCRIPT;
	return TRAIT_NONE;
}

bool traits_are_minor(const struct trait_rules *r, const char *path)
{
	return path_fits(&r->minor, path);
}

/* `place` points into the current statement, or is NULL to look the name up. */
static void report(struct file_search *f, enum trait_kind kind,
		   struct span subject, int rank, const char *place)
{
	struct trait t = { .kind = kind,
			   .subject = subject,
			   .rank = rank,
			   .line = f->current->line,
			   .text = buf_span(&f->current->text) };

	if (!place && subject.p)
		place = memmem(t.text.p, t.text.n, subject.p, subject.n);
	t.at = place ? (size_t)(place - t.text.p) : 0;
	f->search->found(f->search->context, &t);
}

/* `address` starts with a host. One with a variable in it says nothing. */
static void report_host(struct file_search *f, struct span address, int rank)
{
	struct span host = span_word(address, ".-_");
	struct buf name = { 0 };

	if (span_starts(address, "["))
		host = span_word(span_skip(address, 1), ":.");
	while (span_ends(host, "."))
		host.n--;
	for (size_t i = 0; i < host.n; i++)
		buf_addc(&name, (char)(host.p[i] | is_upper(host.p[i]) << 5));
	host = buf_span(&name);
	if (span_starts(host, "www."))
		host = span_skip(host, strlen("www."));
	if (host.n && !span_starts(host, ".") && strpbrk(host.p, ".:"))
		report(f, TRAIT_HOST, host, rank, NULL);
	buf_release(&name);
}

static void note_url(void *context, const char *kind, struct span token)
{
	report_host(context, token, kind ? RANK_USUAL : RANK_EVERYDAY);
}

/* In a program, a.b is a member unless a string or an address starts there. */
static void note_host(void *context, const char *kind, struct span token)
{
	struct file_search *f = context;
	const char *start = buf_str(&f->current->text);
	int before = token.p > start ? token.p[-1] : ' ';

	if (before == '/' || span_has(token, "@") ||
	    (!f->is_prose && !is_one_of(before, "\"'`@")))
		return;
	report_host(f, token, kind ? RANK_USUAL : RANK_EVERYDAY);
}

/* In prose, "go get the file" installs nothing; but npx is never a word. */
static void note_package(void *context, const char *kind, struct span token)
{
	struct file_search *f = context;
	struct span before = { buf_str(&f->current->text),
			       (size_t)(token.p - buf_str(&f->current->text)) };

	if (span_in(token, everyday_words) || span_ends(token, ".txt") ||
	    span_is(token, "git") ||
	    (span_in(token, common_words) && !span_ends(before, "x ")))
		return;
	report(f, TRAIT_PACKAGE, token, kind ? RANK_USUAL : RANK_EVERYDAY,
	       token.p);
}

static bool matches(struct file_search *f, enum pattern_match result)
{
	f->whole &= result != PATTERN_GAVE_UP;
	return result == PATTERN_MATCHED;
}

static int by_line(const void *line, const void *statement)
{
	return COMPARE(*(const size_t *)line,
		       ((const struct joined_line *)statement)->line);
}

/* Makes the statement that starts at this line current, if it is wanted. */
static bool go_to_wanted(struct file_search *f, size_t line)
{
	f->current = bsearch(&line, f->statements.v, f->statements.n,
			     sizeof(*f->statements.v), by_line);
	return f->current && f->search->wants(f->search->context,
					      buf_span(&f->current->text));
}

static bool wants_rule(void *context, const struct rule *r, size_t first,
		       size_t last)
{
	bool wanted = false;

	for (; r->level <= LEVEL_WARNING && !wanted && first <= last; first++)
		wanted = go_to_wanted(context, first);
	return wanted;
}

/*
 * A hit is shown at its own line, or else at a wanted line that it involves.
 * Rules that may give errors come first, and then they are in the book's order.
 */
static void report_hit(struct file_search *f, const struct hit *hit)
{
	const struct rulebook *book = &f->rules->book;
	const struct rule *r = hit->rule;
	size_t rank = (r->raise ? LEVEL_ERROR : r->level) * book->rules.n +
		      (size_t)(r - book->rules.v);
	bool wanted = go_to_wanted(f, hit->line);
	const char *place = NULL;

	if (wanted) {
		struct span text = span_trim(buf_span(&f->current->text));

		place = text.p + MIN(hit->at, text.n);
	}
	EACH (line, hit->lines)
		wanted = wanted || go_to_wanted(f, *line);
	if (wanted)
		report(f, TRAIT_FINDING, span_of(r->name), (int)rank, place);
}

static void search_rules(struct file_search *f, const char *path,
			 struct span text)
{
	struct hit_search search = { .book = &f->rules->book,
				     .kind = KIND_SKILL,
				     .context = f,
				     .wants = wants_rule };
	struct buf plain = { 0 };
	struct span piece;
	struct hits hits;

	while (span_cut(&text, '\0', &piece))
		utf8_repair(&plain, piece);
	hits_find(&hits, &search, path, buf_span(&plain));
	f->whole &= !hits.limited;
	EACH (hit, hits) {
		f->whole &= !hit->undecided;
		if (!hit->undecided && !hit->excuse)
			report_hit(f, hit);
	}
	hits_release(&hits);
	hit_search_release(&search);
	buf_release(&plain);
}

static void search_patterns(struct file_search *f, const char *path)
{
	const struct rulebook *book = &f->rules->book;
	struct span text = buf_span(&f->current->text);
	size_t at = 0;

	anchors_find_kind(&book->anchors, "url", text, note_url, f);
	anchors_find_kind(&book->anchors, "host", text, note_host, f);
	anchors_find_kind(&book->anchors, "address", text, note_host, f);
	anchors_find_kind(&book->anchors, "package", text, note_package, f);
	if (f->search->names_only ||
	    (!fence_applies(path) && span_starts(span_trim(text), "#")))
		return;
	if (matches(f, pattern_search(&f->rules->risky, text, &at)))
		report(f, TRAIT_RISKY, span_trim(text), RANK_USUAL,
		       text.p + at);
}

static void note_pages(struct file_search *f, const struct inputs *list)
{
	EACH (in, *list) {
		char *url;

		if (in->kind != SOURCE_WEB || !url_is(in->locator))
			continue;
		url = url_redact(in->locator);
		report_host(f, span_between(span_of(url), "://", "/"),
			    RANK_USUAL);
		free(url);
	}
}

/* The repositories that the command clones, or installs skills from. */
static void note_repositories(struct file_search *f, const struct target *t)
{
	EACH (in, t->from) {
		char *url;
		struct span name;

		if (in->kind != SOURCE_WEB || strchr(in->locator, '*'))
			continue;
		url = url_redact(in->locator);
		name = span_between(span_of(url), "://", "?");
		name.n -= span_ends(name, ".git") ? strlen(".git") : 0;
		if (!span_starts(name, "www.npmjs.com/") &&
		    !span_starts(name, "pypi.org/") && name.n)
			report(f, TRAIT_PACKAGE, name, RANK_USUAL, NULL);
		free(url);
	}
}

static void note_any(void *context, const char *kind, struct span token)
{
	(void)kind;
	(void)token;
	*(bool *)context = true;
}

/*
 * The anchors stop at a word that could be prose. In a command there is none,
 * so all that follows a package manager's verb is a package.
 */
static void note_operands(struct file_search *f, const struct shell_command *c,
			  const char *name)
{
	bool installs = false;
	struct buf words = { 0 };

	buf_adds(&words, name);
	EACH (operand, c->operands) {
		struct span word = span_of(*operand);
		struct span package = span_word(
			span_skip(word, span_starts(word, "@")), "._-/");

		if (span_is(word, "package"))
			continue;
		if (installs && package.n && is_alpha(package.p[0]) &&
		    !span_has(word, ":") && !span_ends(word, ".txt")) {
			word.n = (size_t)(package.p + package.n - word.p);
			report(f, TRAIT_PACKAGE, word, RANK_USUAL, NULL);
		} else if (!installs && operand < c->operands.v + 2) {
			buf_addf(&words, " %s", *operand);
			if (span_in(word, "install add i get require") &&
			    !str_in(name, "npx bunx uvx")) {
				buf_adds(&words, " any");
				anchors_find_kind(&f->rules->book.anchors,
						  "package", buf_span(&words),
						  note_any, &installs);
			}
		}
	}
	buf_release(&words);
}

static void note_program(struct file_search *f, const struct shell_command *c,
			 const char *name)
{
	const struct trait_rules *r = f->rules;
	struct span verb = span_of(c->operands.n ? c->operands.v[0] : NULL);
	struct buf subject = { 0 };

	if (!is_lower(name[0]) || str_eq(name, "shell") || strchr(name, ':') ||
	    span_ends(span_of(name), ".") ||
	    (str_in(name, everyday_words) && !strings_has(&r->familiar, name)))
		return;
	buf_adds(&subject, name);
	if (strings_has(&r->subcommands, name) && verb.n &&
	    span_word(verb, "-").n == verb.n)
		buf_addf(&subject, " %s", verb.p);
	if (!strings_has(&r->ordinary, buf_str(&subject)))
		report(f, TRAIT_PROGRAM, buf_span(&subject),
		       strings_has(&r->notable, name) ? RANK_NOTABLE
						      : RANK_USUAL,
		       NULL);
	buf_release(&subject);
}

/* Inline code is more often a name, a path or a phrase than a command. */
static bool is_plainly_command(const struct trait_rules *r,
			       const struct shell_command *c, const char *name)
{
	if (c->argv.n < 2)
		return false;
	if (strings_has(&r->notable, name) || strings_has(&r->familiar, name))
		return true;
	for (size_t i = 1; i < c->argv.n; i++)
		if (c->argv.v[i][0] == '-' &&
		    is_alpha(c->argv.v[i][1 + (c->argv.v[i][1] == '-')]))
			return i <= 3;
	return false;
}

static void go_to_offset(struct file_search *f, size_t at)
{
	for (; f->counted < at; f->counted++)
		f->newlines += f->code.p[f->counted] == '\n';
	while (f->counted > at)
		f->newlines -= f->code.p[--f->counted] == '\n';
	f->current = f->code_start + f->newlines;
}

static void visit_command(void *context, const struct shell_command *c,
			  size_t at)
{
	struct file_search *f = context;
	const char *name = command_name(c);

	/* "/name" calls a skill, or one of the harness's own commands. */
	if (strrchr(c->argv.v[0], '/') == c->argv.v[0] ||
	    (f->doubtful && !is_plainly_command(f->rules, c, name)))
		return;
	go_to_offset(f, at);
	note_pages(f, &c->out.inputs);
	EACH (t, c->action->targets) {
		if (!str_in(name, "curl wget")) {
			if (!str_in(name, SHELLS) &&
			    (t->scope != SCOPE_PATH || t->folder))
				note_repositories(f, t);
		} else if (t->from.n) {
			note_pages(f, &t->from);
		}
	}
	note_operands(f, c, name);
	if (str_in(c->argv.v[0], "sudo doas nohup") &&
	    !str_eq(c->argv.v[0], name))
		note_program(f, c, c->argv.v[0]);
	note_program(f, c, name);
}

static void visit_function(void *context, const char *name)
{
	struct file_search *f = context;

	if (!f->doubtful)
		report(f, TRAIT_FUNCTION, span_of(name), RANK_USUAL, NULL);
}

/* Reads shell whose lines are the statements from `start` on. */
static void search_code(struct file_search *f, const struct joined_line *start,
			struct span code, bool doubtful)
{
	struct shell_visitor visitor = { visit_command, visit_function, f };
	const struct joined_line *current = f->current;

	f->code = code;
	f->current = f->code_start = start;
	f->counted = f->newlines = 0;
	f->doubtful = doubtful;
	f->whole &= shell_visit(&visitor, code) || doubtful;
	f->current = current;
}

/* Returns the command line that the statement has in another language. */
static struct span search_embedded(struct file_search *f)
{
	struct span text = buf_span(&f->current->text), code;
	struct buf plain = { 0 };
	size_t at = 0, end;
	int quote;

	if (!matches(f, pattern_search(&f->rules->embedded, text, &at)))
		return span_of("");
	quote = at && is_one_of(text.p[at - 1], "\"'`") ? text.p[at - 1] : 0;
	for (end = at; end < text.n && text.p[end] != quote; end++) {
		end += quote && text.p[end] == '\\' && end + 1 < text.n;
		buf_addc(&plain, text.p[end]);
	}
	code = span_skip(span_take(text, end), at);
	search_code(f, f->current, buf_span(&plain), false);
	buf_release(&plain);
	return code;
}

static bool follows_verb(struct span before)
{
	size_t n;
	char word[8] = "";

	while (before.n && is_one_of(before.p[before.n - 1], " :*"))
		before.n--;
	for (n = 0; n < before.n && is_alpha(before.p[before.n - n - 1]); n++)
		continue;
	for (size_t i = 0; n < sizeof(word) && i < n; i++)
		word[i] = (char)(before.p[before.n - n + i] | 32);
	return str_in(word, "run runs running execute");
}

static void search_inline_code(struct file_search *f, bool is_skill_file)
{
	struct span text = buf_span(&f->current->text), rest = text;

	while ((rest = span_skip(rest, span_find(rest, "`"))).n) {
		struct span before = span_take(text, text.n - rest.n), code;
		const char *mark = span_starts(rest, "``") ? "``" : "`";
		/* Claude Code runs !`COMMAND` as it loads the skill. */
		bool on_load =
			is_skill_file && span_ends(before, "!") &&
			(before.n == 1 || is_space(before.p[before.n - 2]));

		code = span_between(rest, mark, mark);
		rest = span_skip(rest, code.n + 2 * strlen(mark));
		if (on_load)
			report(f, TRAIT_HOOK, code, RANK_USUAL, code.p);
		if (on_load || follows_verb(before))
			search_code(f, f->current, code, false);
		else if (span_has(code, " "))
			search_code(f, f->current, code, true);
	}
}

/* A line of a block, less the marks of its quotation or list and its prompt. */
static struct span code_line(struct span line, size_t margin, bool *prompted)
{
	struct span trimmed;

	for (; margin && line.n && is_one_of(line.p[0], " \t>"); margin--)
		line = span_skip(line, 1);
	trimmed = span_trim(line);
	*prompted = span_starts(trimmed, "$ ");
	return *prompted ? span_skip(trimmed, 2) : line;
}

/* Reads the statements from `first` to before `end` as one script. */
static void search_script(struct file_search *f,
			  const struct joined_line *first,
			  const struct joined_line *end, size_t margin)
{
	struct buf code = { 0 };
	bool prompted;

	for (const struct joined_line *s = first; s < end; s++) {
		buf_adds(&code, s == first ? "" : "\n");
		buf_add(&code,
			code_line(buf_span(&s->text), margin, &prompted));
	}
	if (code.n)
		search_code(f, first, buf_span(&code), false);
	buf_release(&code);
}

/* A line of a block with no language, or of a terminal's session. */
static void search_loose_line(struct file_search *f, size_t margin)
{
	bool prompted;
	struct span code =
		code_line(buf_span(&f->current->text), margin, &prompted);

	search_code(f, f->current, code, !prompted);
}

static void search_markdown(struct file_search *f, const char *path)
{
	const struct joined_line *end = f->statements.v + f->statements.n;
	const struct joined_line *script = NULL;
	bool is_skill_file = str_eq(path_base(path), SKILL_FILE);
	bool in_front = false, loose = false;
	struct fence fence = { 0 };
	size_t margin = 0;

	EACH (s, f->statements) {
		struct span text = buf_span(&s->text), code;
		bool is_fence = fence_next(&fence, text);

		f->current = s;
		if (script && (is_fence || !fence.n)) {
			search_script(f, script, s, margin);
			script = NULL;
		}
		if (span_is(span_trim(text), "---")) {
			in_front = s->line == 1;
		} else if (is_fence && fence.n) {
			margin = strcspn(text.p, "`~");
			code = span_word(
				span_trim(span_skip(text, margin + fence.n)),
				"-!");
			loose = !code.n ||
				span_in(code, "console shell-session text txt");
			if (span_in(code, SHELLS " shell !"))
				script = s + 1;
		} else if (fence.n ? loose
				   : !fence.in_paragraph && !is_fence &&
					     !span_has(text, "`") &&
					     span_starts(text, "    ")) {
			search_loose_line(f, fence.n ? margin : 0);
		} else if (fence.n && !script) {
			search_embedded(f);
		} else if (in_front && (code = search_embedded(f)).n) {
			/* YAML's quotes may end later than a shell's. */
			code = span_skip(text, (size_t)(code.p - text.p));
			report(f, TRAIT_HOOK, code, RANK_USUAL, code.p);
		} else if (!fence.n && !is_fence) {
			search_inline_code(f, is_skill_file);
		}
	}
	if (script)
		search_script(f, script, end, margin);
}

static bool is_shell_script(const struct trait_rules *r, const char *path,
			    struct span text)
{
	struct span first, word;

	if (!span_starts(text, "#!") || !span_line(&text, &first))
		return path_fits(&r->shell_scripts, path);
	first = span_trim(span_skip(first, span_find_last(first, "/") + 1));
	while (span_cut(&first, ' ', &word))
		if (span_in(word, SHELLS))
			return true;
	return path_fits(&r->shell_scripts, path);
}

bool traits_next_line(struct span *rest, struct buf *out, size_t *count)
{
	struct span line, piece;
	bool goes_on = true, any = rest->n;

	buf_resize(out, 0);
	while (goes_on && span_line(rest, &line)) {
		line = line_text(++*count == 1 ? utf8_skip_bom(line) : line);
		goes_on = span_ends(line, "\\");
		line.n -= goes_on;
		while (span_cut(&line, '\0', &piece))
			utf8_repair(out, piece);
	}
	return any;
}

bool traits_find(const struct trait_search *search, const char *path,
		 struct span text)
{
	struct file_search f = { .search = search,
				 .rules = search->rules,
				 .whole = true };
	bool is_shell = is_shell_script(f.rules, path, text);
	bool is_markdown = fence_applies(path);
	struct span rest = text;

	for (size_t count = 0; rest.n;) {
		struct joined_line s = { .line = count + 1 };

		traits_next_line(&rest, &s.text, &count);
		PUSH(f.statements, s);
	}
	if (!search->names_only && !search->no_findings && f.statements.n)
		search_rules(&f, path, text);
	f.is_prose = is_markdown || is_shell ||
		     str_in(strrchr(path, '.'), ".txt .tmpl .yaml .yml");
	EACH (s, f.statements) {
		f.current = s;
		if (search->wants(search->context, buf_span(&s->text)))
			search_patterns(&f, path);
		if (!is_shell && !is_markdown)
			search_embedded(&f);
	}
	if (is_shell && f.statements.n)
		search_script(&f, f.statements.v,
			      f.statements.v + f.statements.n, 0);
	else if (is_markdown && f.statements.n)
		search_markdown(&f, path);
	EACH (s, f.statements)
		buf_release(&s->text);
	free(f.statements.v);
	return f.whole;
}
