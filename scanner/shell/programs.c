#include "scanner/shell/programs.h"

#include <sys/stat.h>

#include "scanner/base/path.h"
#include "scanner/shell/command.h"
#include "scanner/shell/install.h"
#include "scanner/shell/repository.h"
#include "scanner/shell/shell.h"
#include "scanner/text/url.h"

static const struct option_syntax curl_syntax = {
	.valued = "A b c C d D e E F H K m o P Q r t T u U w x X y Y z cookie "
		  "data data-raw data-binary data-urlencode form header json "
		  "max-time connect-timeout retry output output-dir proxy "
		  "preproxy doh-url referer request url user proxy-user "
		  "oauth2-bearer user-agent write-out",
	.flags = "silent show-error fail fail-with-body location compressed "
		 "insecure include head get verbose globoff create-dirs "
		 "remote-name remote-name-all progress-bar http1.1 http2 "
		 "tlsv1.2 ipv4 netrc retry-all-errors",
};

static const struct option_syntax wget_syntax = {
	.valued = "a A B D e i I l n o O P Q R t T U w X output-document "
		  "directory-prefix header user password http-user "
		  "http-password post-data referer user-agent timeout tries",
	.flags = "quiet verbose continue timestamping recursive mirror spider "
		 "show-progress server-response content-disposition",
};

static void find_pages(const struct shell_command *c,
		       const struct option_syntax *syntax, struct flow *pages)
{
	bool schemes = false;

	/* Beside a whole URL, a bare word is more likely a mistake. */
	EACH (word, c->operands)
		schemes = schemes || url_is(*word);
	EACH (word, c->operands)
		if (!schemes || url_is(*word))
			flow_add_page(pages, *word);
	EACH (o, c->options)
		if (o->value && span_is(o->name, "url"))
			flow_add_page(pages, o->value);
	/* An option that we do not know may have had no value after all. */
	EACH (o, c->options)
		if (!pages->inputs.n && o->value && url_is(o->value) &&
		    !span_in(o->name, syntax->valued))
			flow_add_page(pages, o->value);
	if (!pages->inputs.n)
		command_as_source(c, &pages->inputs);
}

/* Without a name, the file gets the last part of the URL's path. */
static void save_page(struct shell_command *c, struct input *page,
		      const char *folder, const char *name)
{
	struct flow one = { .inputs = { page, 1, 1 } };
	char *url = xformat("%.*s", (int)strcspn(page->locator, "?#"),
			    page->locator);
	char *path;

	if (!name)
		name = page->kind == SOURCE_TOOL ? "*" : path_base(url);
	path = path_join(folder && *name != '/' ? folder : "", name);
	if (str_in(name, "- /dev/stdout"))
		flow_add(&c->out, &one);
	else
		flow_write(&one, c->action, c->cwd, path, true);
	free(path);
	free(url);
}

/* Each -o or -O goes with one URL, in order. The rest are printed. */
static void fetch_curl(struct shell_command *c)
{
	const char *folder = command_option(c, "output-dir");
	const char *rest = command_option(c, "remote-name-all") ? NULL : "-";
	struct flow pages = { 0 };
	size_t i = 0;

	find_pages(c, &curl_syntax, &pages);
	EACH (o, c->options)
		if (i < pages.inputs.n &&
		    span_in(o->name, "o output O remote-name"))
			save_page(c, &pages.inputs.v[i++], folder, o->value);
	while (i < pages.inputs.n)
		save_page(c, &pages.inputs.v[i++], folder, rest);
	flow_release(&pages);
}

static void fetch_wget(struct shell_command *c)
{
	const char *file = command_option(c, "O output-document");
	const char *folder = command_option(c, "P directory-prefix");
	struct flow pages = { 0 };

	find_pages(c, &wget_syntax, &pages);
	EACH (page, pages.inputs)
		save_page(c, page, file ? NULL : folder, file);
	flow_release(&pages);
}

/* Makes a target of each operand from `first` on. */
static void change_operands(struct shell_command *c, size_t first,
			    enum scope scope)
{
	for (size_t i = first; i < c->operands.n; i++) {
		struct target *t =
			flow_target(c->action, c->cwd, c->operands.v[i], scope);

		if (t && scope == SCOPE_PATH)
			inputs_add_all(&t->from, &c->spliced.inputs);
	}
}

static void change_tee(struct shell_command *c)
{
	EACH (word, c->operands)
		flow_write(&c->in, c->action, c->cwd, *word,
			   !command_option(c, "a append"));
	flow_add(&c->out, &c->in);
}

static void copy_to(struct shell_command *c, const char *from, const char *to)
{
	char *path = flow_path(c->cwd, from);
	struct flow flow = { 0 };
	struct target *t;

	if (str_in(c->name, "rsync scp"))
		repository_add(&flow, c->cwd, from, false);
	else
		flow_add_tree(&flow, c->cwd, from);
	t = flow_fill(&flow, c->action, c->cwd, to);
	if (t)
		t->whole = path && t->from.n;
	flow_release(&flow);
	free(path);
}

static bool exists(const char *cwd, const char *word)
{
	char *path = flow_path(cwd, word);
	struct stat st;
	bool found = path && lstat(path, &st) == 0;

	free(path);
	return found;
}

/*
 * The last operand may be a folder to copy into, or the copy's own name. Both
 * are targets, unless the disk already shows the first.
 */
static void change_copy(struct shell_command *c)
{
	const char *to = str_in(c->name, "rsync scp")
				 ? NULL
				 : command_option(c, "t target-directory");
	/* With these, even a name that ends in a slash may be a new one. */
	bool deep = command_option(c, "a r R archive recursive") ||
		    str_eq(c->name, "mv");
	size_t n = c->operands.n;

	if (!to && n < 2)
		change_operands(c, 0, SCOPE_TREE);
	if (!to && n)
		to = c->operands.v[--n];
	for (size_t i = 0; i < n; i++) {
		const char *from = c->operands.v[i];
		struct span name = span_of(from);
		char *bare, *inside;

		/* To rsync, a last slash means what is in the folder. */
		while (span_ends(name, "/") && !str_eq(c->name, "rsync"))
			name.n--;
		bare = span_dup(name);
		inside = path_join(to, path_base(bare));
		copy_to(c, from, inside);
		if (n == 1 && (deep || !span_ends(span_of(to), "/")) &&
		    !exists(c->cwd, inside))
			copy_to(c, from, to);
		if (str_eq(c->name, "mv"))
			flow_target(c->action, c->cwd, from, SCOPE_TREE);
		free(inside);
		free(bare);
	}
}

static void change_files(struct shell_command *c)
{
	size_t first = c->action->targets.n;

	change_operands(c, str_eq(c->name, "chmod") && c->operands.n > 1,
			SCOPE_TREE);
	while (first < c->action->targets.n)
		c->action->targets.v[first++].textless = true;
}

/* Without a file, the archive is its input. */
static void unpack(struct shell_command *c, const char *file, const char *dir)
{
	struct flow from = { 0 };

	if (!file || str_in(file, "- /dev/stdin"))
		flow_add(&from, &c->in);
	else
		flow_add_file(&from, c->cwd, file);
	command_as_source(c, &from.incidental);
	flow_fill(&from, c->action, c->cwd, dir ? dir : ".");
	flow_release(&from);
}

/* Its first word may be options without a dash. */
static void change_tar(struct shell_command *c)
{
	const char *file = command_option(c, "f file");
	const char *letters = c->operands.n ? c->operands.v[0] : "";
	bool flagged = command_option(c, "x extract c create t list");

	if (!file && !flagged && strchr(letters, 'f') && c->operands.n > 1)
		file = c->operands.v[1];
	if (!command_option(c, "O to-stdout") &&
	    (flagged ? command_option(c, "x extract") : strchr(letters, 'x')))
		unpack(c, file, command_option(c, "C directory"));
	command_as_source(c, &c->out.incidental);
}

static void change_unzip(struct shell_command *c)
{
	if (c->operands.n && !command_option(c, "c l p t v z Z"))
		unpack(c, c->operands.v[0], command_option(c, "d"));
	command_as_source(c, &c->out.incidental);
}

static void change_patch(struct shell_command *c)
{
	action_patch(c->action, c->cwd, buf_span(&c->document));
	if (str_eq(c->name, "patch"))
		flow_target(c->action, c->cwd,
			    c->operands.n ? c->operands.v[0] : ".", SCOPE_TREE);
	else if (c->operands.n)
		action_patch(c->action, c->cwd, span_of(c->operands.v[0]));
}

struct program {
	const char *names;
	void (*describe)(struct shell_command *c);
	const struct option_syntax *syntax;
};

static void does_nothing(struct shell_command *c)
{
	(void)c;
}

static void prints_status(struct shell_command *c)
{
	command_as_source(c, &c->out.incidental);
}

static void prints_arguments(struct shell_command *c)
{
	flow_add(&c->out, &c->spliced);
}

static void read_operands(struct shell_command *c, size_t first)
{
	flow_add(&c->out, &c->spliced);
	if (first >= c->operands.n)
		flow_add(&c->out, &c->in);
	if (first >= c->operands.n && c->unsure && !c->out.inputs.n)
		command_as_source(c, &c->out.inputs);
	for (size_t i = first; i < c->operands.n; i++) {
		const char *word = c->operands.v[i];

		if (str_in(word, "- /dev/stdin"))
			flow_add(&c->out, &c->in);
		/* Neither awk's NAME=value nor tail's +3 is a file. */
		else if (strcspn(word, "=") < strcspn(word, "/") ||
			 *word == '+')
			continue;
		else if (url_is(word) || !flow_add_file(&c->out, c->cwd, word))
			command_as_source(c, &c->out.inputs);
	}
}

static void reads(struct shell_command *c)
{
	read_operands(c, 0);
}

static void filters(struct shell_command *c)
{
	flow_add(&c->out, &c->in);
}

static void sorts(struct shell_command *c)
{
	const char *file = command_option(c, "o output");

	read_operands(c, 0);
	if (!file)
		return;
	flow_write(&c->out, c->action, c->cwd, file, true);
	flow_release(&c->out);
}

/* The first operand is a script, unless one of these options gave it. */
static void apply_script(struct shell_command *c, size_t first,
			 const char *options)
{
	first += !command_option(c, options);
	if (command_option(c, "i in-place inplace"))
		change_operands(c, first, SCOPE_PATH);
	else
		read_operands(c, first);
}

/* BSD's sed -i takes its suffix, often empty, as an argument of its own. */
static void edits_stream(struct shell_command *c)
{
	apply_script(c, c->operands.n && !*c->operands.v[0],
		     "e f expression file source");
}

static void queries_json(struct shell_command *c)
{
	if (command_option(c, "n null-input args jsonargs"))
		command_as_source(c, &c->out.inputs);
	else
		apply_script(
			c, c->operands.n && str_in(c->operands.v[0], "e eval"),
			"f from-file");
}

static void searches(struct shell_command *c)
{
	size_t first = !command_option(c, "e f file regexp");
	bool files =
		!command_option(c, "l L c files count files-with-matches") &&
		(first < c->operands.n || c->in.inputs.n || c->in.incidental.n);

	if (command_option(c, "q quiet"))
		return;
	for (size_t i = first; i < c->operands.n; i++)
		files = files && shell_names_file(c->operands.v[i]);
	if (files)
		read_operands(c, first);
	else
		command_as_source(c, &c->out.inputs);
}

/* Finds paths in an argument, which may be a whole script in any language. */
static void name_paths(const struct shell_command *c, struct span text)
{
	while (text.n) {
		size_t n = 0;

		while (n < text.n && !is_one_of(text.p[n], " \t\n'\"`()[],;="))
			n++;
		if (span_has(span_take(text, n), "skill") ||
		    span_has(span_take(text, n), "SKILL.md")) {
			char *word = span_dup(span_take(text, n));

			flow_target(c->action, c->cwd, word, SCOPE_NAMED);
			free(word);
		}
		text = span_skip(text, n + 1);
	}
}

static bool looks_like_path(const char *word)
{
	return !strpbrk(word, "\n'\"(;=") && !url_is(word) &&
	       (strchr(word, '/') || shell_names_file(word));
}

static void name_arguments(struct shell_command *c)
{
	for (size_t i = 1; i < c->argv.n; i++)
		if (looks_like_path(c->argv.v[i]))
			flow_target(c->action, c->cwd, c->argv.v[i],
				    SCOPE_NAMED);
		else
			name_paths(c, span_of(c->argv.v[i]));
	name_paths(c, buf_span(&c->document));
}

/* At the end of a pipe it is taken to reshape its input, as pandoc would. */
static void runs_unknown(struct shell_command *c)
{
	name_arguments(c);
	if (c->in.inputs.n)
		flow_add(&c->out, &c->in);
	else
		command_as_source(c, &c->out.inputs);
}

static void may_install(struct shell_command *c)
{
	if (install_describe(c))
		command_as_source(c, &c->out.inputs);
	else
		runs_unknown(c);
}

static void runs_script(struct shell_command *c)
{
	install_by_script(c);
	runs_unknown(c);
}

/* What it prints comes from another program, and not from its input. */
static void runs_another(struct shell_command *c)
{
	name_arguments(c);
	command_as_source(c, &c->out.inputs);
}

static void finds(struct shell_command *c)
{
	EACH (word, c->argv)
		if (str_in(*word, "-exec -execdir -delete")) {
			runs_another(c);
			return;
		}
	prints_status(c);
}

/* Only with -n or -p are the operands files to go through. */
static void runs_one_liner(struct shell_command *c)
{
	if (command_option(c, "e E") && command_option(c, "n p i"))
		apply_script(c, 0, "e E");
	else
		runs_unknown(c);
}

/* Their options are many, so only an operand that is plainly a page counts. */
static void renders_page(struct shell_command *c)
{
	EACH (word, c->operands)
		if (url_is(*word))
			flow_add_page(&c->out, *word);
		else if (str_in(strrchr(*word, '.'), ".html .htm .pdf"))
			flow_add_file(&c->out, c->cwd, *word);
	if (!c->out.inputs.n)
		runs_unknown(c);
}

#define SYNTAX(...) (&(const struct option_syntax){ .valued = __VA_ARGS__ })

static const struct program programs[] = {
	{ "echo printf", prints_arguments, SYNTAX("") },
	{ "true false : set unset test [ sleep mkdir read exit wait shift "
	  "return break continue trap umask source . code vi vim nvim nano "
	  "emacs open xdg-open",
	  does_nothing, SYNTAX("") },
	{ "ls pwd wc which type command stat file date du tree fd realpath "
	  "readlink basename dirname mktemp whoami uname cmp md5sum sha256sum "
	  "skilltrail",
	  prints_status, SYNTAX("") },
	{ "find", finds, SYNTAX("") },
	{ "xargs", runs_another, SYNTAX("") },
	{ "cat rev zcat", reads, SYNTAX("", .flags = "number show-all") },
	{ "less more bat", reads, SYNTAX("l m p P r", .flags = "plain") },
	{ "head tail tac strings", reads,
	  SYNTAX("n c s", .flags = "quiet verbose follow") },
	{ "nl", reads, SYNTAX("b d f h i l n s v w", .flags = "") },
	{ "cut", reads, SYNTAX("b c d f", .flags = "complement") },
	{ "fold fmt", reads, SYNTAX("w g p", .flags = "spaces") },
	{ "column", reads, SYNTAX("c s o N", .flags = "table") },
	{ "uniq", reads, SYNTAX("f s w", .flags = "count") },
	{ "diff", reads,
	  SYNTAX("C D F I L S U W x X",
		 .flags = "unified brief recursive color") },
	{ "sort", sorts, SYNTAX("k o S t T", .flags = "unique reverse") },
	{ "tr", filters, SYNTAX("") },
	{ "sed", edits_stream,
	  SYNTAX("e f l expression file", .suffixed = "i",
		 .flags = "in-place quiet silent regexp-extended null-data "
			  "follow-symlinks") },
	{ "awk gawk mawk", edits_stream,
	  SYNTAX("e f F i v", .flags = "posix") },
	{ "jq yq", queries_json,
	  SYNTAX("f I L o p", .paired = "arg argjson slurpfile rawfile",
		 .flags = "raw-output compact-output slurp raw-input sort-keys "
			  "exit-status join-output null-input tab inplace") },
	{ "perl ruby", runs_one_liner,
	  SYNTAX("e E I", .suffixed = "i F M m r") },
	{ "grep egrep fgrep", searches,
	  SYNTAX("A B C d D e f m regexp",
		 .flags = "color line-number ignore-case recursive count quiet "
			  "extended-regexp fixed-strings only-matching "
			  "invert-match files-with-matches") },
	{ "rg", searches,
	  SYNTAX("A B C d e E f g j m M r t T regexp",
		 .flags = "line-number ignore-case smart-case hidden files "
			  "count quiet fixed-strings only-matching "
			  "multiline pcre2 "
			  "invert-match files-with-matches") },
	{ "curl", fetch_curl, &curl_syntax },
	{ "wget", fetch_wget, &wget_syntax },
	{ "lynx w3m links elinks html2text pdftotext", renders_page,
	  SYNTAX("") },
	{ "tee sponge", change_tee, SYNTAX("") },
	{ "cp mv ln install", change_copy,
	  SYNTAX("g m o S t target-directory mode owner group suffix") },
	{ "rsync", change_copy,
	  SYNTAX("e f", .flags = "archive recursive verbose delete progress "
				 "checksum compress update") },
	{ "scp", change_copy, SYNTAX("c F i J l o P S") },
	{ "rm rmdir unlink trash chmod touch dos2unix", change_files,
	  SYNTAX("") },
	{ "truncate", change_files, SYNTAX("s") },
	{ "tar bsdtar", change_tar,
	  SYNTAX("C directory f file strip-components exclude") },
	{ "unzip", change_unzip, SYNTAX("d P") },
	{ "patch apply_patch applypatch", change_patch, SYNTAX("p i") },
	{ "git", repository_git, &git_syntax },
	{ "sh bash dash zsh", runs_script, SYNTAX("o O") },
};

void programs_describe(struct shell_command *c)
{
	struct program program = { NULL, may_install, &install_syntax };
	const char *name = command_name(c);

	if (!name)
		return;
	for (size_t i = 0; i < LEN(programs); i++)
		if (str_in(name, programs[i].names))
			program = programs[i];
	command_parse(c, program.syntax);
	program.describe(c);
}
