#include "scanner/shell/programs.h"

#include <sys/stat.h>

#include "scanner/base/path.h"

#include "scanner/shell/install.h"
#include "scanner/shell/repository.h"
#include "scanner/shell/sed.h"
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
	bool has_url = false;

	/* Beside a full URL, a bare word is more likely a mistake. */
	EACH (word, c->operands)
		has_url = has_url || url_is(*word);
	EACH (word, c->operands)
		if (!has_url || url_is(*word))
			flow_add_page(pages, *word);
	EACH (o, c->options)
		if (o->value && span_is(o->name, "url"))
			flow_add_page(pages, o->value);
	/* An unknown option may have had no value after all. */
	EACH (o, c->options)
		if (!pages->inputs.n && o->value && url_is(o->value) &&
		    !span_in(o->name, syntax->valued))
			flow_add_page(pages, o->value);
	if (!pages->inputs.n)
		command_as_source(c, &pages->inputs);
}

/* Records a download. If `name` is NULL, the URL's last part is the name. */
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
static void describe_curl(struct shell_command *c)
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

static void describe_wget(struct shell_command *c)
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

static void describe_tee(struct shell_command *c)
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
	if (t) {
		t->replaces = path && t->from.n;
		t->moves = str_eq(c->name, "mv");
	}
	flow_release(&flow);
	free(path);
}

static bool exists(const char *cwd, const char *word)
{
	char *path = flow_path(cwd, word);
	struct stat st;
	bool is_there = path && lstat(path, &st) == 0;

	free(path);
	return is_there;
}

/*
 * The last operand may be a folder to copy into, or the copy's own name. Both
 * readings give targets, unless the disk already shows the first to be right.
 */
static void describe_copy(struct shell_command *c)
{
	const char *to = str_in(c->name, "rsync scp")
				 ? NULL
				 : command_option(c, "t target-directory");
	/* In a recursive copy, even "name/" may be the copy's own name. */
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
		char *bare, *within;

		/* To rsync, a last slash means what is in the folder. */
		while (span_ends(name, "/") && !str_eq(c->name, "rsync"))
			name.n--;
		bare = span_dup(name);
		within = path_join(to, path_base(bare));
		copy_to(c, from, within);
		if (n == 1 && (deep || !span_ends(span_of(to), "/")) &&
		    !exists(c->cwd, within))
			copy_to(c, from, to);
		if (str_eq(c->name, "mv"))
			flow_target(c->action, c->cwd, from, SCOPE_TREE);
		free(within);
		free(bare);
	}
}

/* For programs such as rm and chmod, which change files but add no text. */
static void describe_textless(struct shell_command *c)
{
	size_t first = c->action->targets.n;

	change_operands(c, str_eq(c->name, "chmod") && c->operands.n > 1,
			SCOPE_TREE);
	while (first < c->action->targets.n)
		c->action->targets.v[first++].textless = true;
}

/* If `file` is NULL, the archive comes on standard input. */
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

/* The first word of tar may be options without a dash. */
static void describe_tar(struct shell_command *c)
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

static void describe_unzip(struct shell_command *c)
{
	if (c->operands.n && !command_option(c, "c l p t v z Z"))
		unpack(c, c->operands.v[0], command_option(c, "d"));
	command_as_source(c, &c->out.incidental);
}

static void describe_patch(struct shell_command *c)
{
	action_patch(c->action, c->cwd, buf_span(&c->document));
	if (str_eq(c->name, "patch"))
		flow_target(c->action, c->cwd,
			    c->operands.n ? c->operands.v[0] : ".", SCOPE_TREE);
	else if (c->operands.n)
		action_patch(c->action, c->cwd, span_of(c->operands.v[0]));
}

/* For programs such as ls, whose output is seldom a line's source. */
static void describe_status(struct shell_command *c)
{
	command_as_source(c, &c->out.incidental);
}

static void describe_echo(struct shell_command *c)
{
	flow_add(&c->out, &c->spliced);
}

/* Prints the files from operand `first` on, or else standard input. */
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

static void describe_cat(struct shell_command *c)
{
	read_operands(c, 0);
}

static void describe_filter(struct shell_command *c)
{
	flow_add(&c->out, &c->in);
}

static void describe_sort(struct shell_command *c)
{
	const char *file = command_option(c, "o output");

	read_operands(c, 0);
	if (!file)
		return;
	flow_write(&c->out, c->action, c->cwd, file, true);
	flow_release(&c->out);
}

/* Gives the targets from `target` on the hunks of the scripts, if all have any.
 */
static void add_hunks(struct shell_command *c, size_t target,
		      const char *script)
{
	struct buf hunks = { 0 };
	bool known = str_in(c->name, "sed perl") && !c->spliced.inputs.n &&
		     !command_option(c, "f file n quiet silent") &&
		     (!script || sed_hunks(&hunks, span_of(script)));

	EACH (o, c->options)
		if (known && o->value && span_in(o->name, "e expression"))
			known = sed_hunks(&hunks, span_of(o->value));
	/* Each file has a copy, so a long script on many files gets none. */
	known = known && hunks.n * (c->action->targets.n - target) <= MIB;
	while (known && target < c->action->targets.n)
		buf_add(&c->action->targets.v[target++].hunks,
			buf_span(&hunks));
	buf_release(&hunks);
}

/* Operand `first` is a script, unless one of `options` gave the script. */
static void apply_script(struct shell_command *c, size_t first,
			 const char *options)
{
	size_t target = c->action->targets.n;
	const char *script = NULL;

	if (!command_option(c, options) && first++ < c->operands.n)
		script = c->operands.v[first - 1];
	if (command_option(c, "i in-place inplace")) {
		change_operands(c, first, SCOPE_PATH);
		add_hunks(c, target, script);
	} else {
		read_operands(c, first);
	}
}

/* BSD's sed -i takes its suffix, often empty, as an argument of its own. */
static void describe_sed(struct shell_command *c)
{
	apply_script(c, c->operands.n && !*c->operands.v[0],
		     "e f expression file source");
}

static void describe_jq(struct shell_command *c)
{
	if (command_option(c, "n null-input args jsonargs"))
		command_as_source(c, &c->out.inputs);
	else
		apply_script(
			c, c->operands.n && str_in(c->operands.v[0], "e eval"),
			"f from-file");
}

static void describe_grep(struct shell_command *c)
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

static bool may_name_item(struct span word)
{
	return span_has(word, "skill") || span_has(word, "SKILL.md") ||
	       span_ends(word, ".md") || span_ends(word, ".mdc");
}

/* Targets the paths of items in an argument, which may be a whole script. */
static void target_item_paths(const struct shell_command *c, struct span text)
{
	while (text.n) {
		size_t n = 0;

		while (n < text.n && !is_one_of(text.p[n], " \t\n'\"`()[],;="))
			n++;
		if (may_name_item(span_take(text, n))) {
			char *word = span_dup(span_take(text, n));

			flow_target(c->action, c->cwd, word, SCOPE_NAMED);
			free(word);
		}
		text = span_skip(text, n + 1);
	}
}

static void target_arguments(struct shell_command *c)
{
	for (size_t i = 1; i < c->argv.n; i++) {
		const char *word = c->argv.v[i];

		if (!strpbrk(word, "\n'\"(;=") && !url_is(word) &&
		    (strchr(word, '/') || shell_names_file(word)))
			flow_target(c->action, c->cwd, word, SCOPE_NAMED);
		else
			target_item_paths(c, span_of(word));
	}
	target_item_paths(c, buf_span(&c->document));
}

/* In a pipe, an unknown program is taken to reshape its input, like pandoc. */
static void describe_unknown(struct shell_command *c)
{
	target_arguments(c);
	if (c->in.inputs.n)
		flow_add(&c->out, &c->in);
	else
		command_as_source(c, &c->out.inputs);
}

static void describe_unlisted(struct shell_command *c)
{
	if (install_describe(c))
		command_as_source(c, &c->out.inputs);
	else
		describe_unknown(c);
}

static void describe_shell(struct shell_command *c)
{
	install_by_script(c);
	describe_unknown(c);
}

/* The output comes from another program, and not from standard input. */
static void describe_xargs(struct shell_command *c)
{
	target_arguments(c);
	command_as_source(c, &c->out.inputs);
}

static void describe_find(struct shell_command *c)
{
	EACH (word, c->argv)
		if (str_in(*word, "-exec -execdir -delete")) {
			describe_xargs(c);
			return;
		}
	describe_status(c);
}

/* Only with -n or -p are the operands files to go through. */
static void describe_perl(struct shell_command *c)
{
	if (command_option(c, "e E") && command_option(c, "n p i"))
		apply_script(c, 0, "e E");
	else
		describe_unknown(c);
}

/* Browsers have many options, so only a plain URL or document counts. */
static void describe_browser(struct shell_command *c)
{
	EACH (word, c->operands)
		if (url_is(*word))
			flow_add_page(&c->out, *word);
		else if (str_in(strrchr(*word, '.'), ".html .htm .pdf"))
			flow_add_file(&c->out, c->cwd, *word);
	if (!c->out.inputs.n)
		describe_unknown(c);
}

#define SYNTAX(...) (&(const struct option_syntax){ .valued = __VA_ARGS__ })

/* A program that is not listed here may be an installer. */
static const struct program {
	const char *names;
	void (*describe)(struct shell_command *c);
	const struct option_syntax *syntax;
} programs[] = {
	{ "echo printf", describe_echo, SYNTAX("") },
	{ "true false : set unset test [ sleep mkdir read exit wait shift "
	  "return break continue trap umask source . code vi vim nvim nano "
	  "emacs open xdg-open",
	  NULL, SYNTAX("") },
	{ "ls pwd wc which type command stat file date du tree fd realpath "
	  "readlink basename dirname mktemp whoami uname cmp md5sum sha256sum "
	  "skilltrail",
	  describe_status, SYNTAX("") },
	{ "find", describe_find, SYNTAX("") },
	{ "xargs", describe_xargs, SYNTAX("") },
	{ "cat rev zcat", describe_cat,
	  SYNTAX("", .flags = "number show-all") },
	{ "less more bat", describe_cat,
	  SYNTAX("l m p P r", .flags = "plain") },
	{ "head tail tac strings", describe_cat,
	  SYNTAX("n c s", .flags = "quiet verbose follow") },
	{ "nl", describe_cat, SYNTAX("b d f h i l n s v w", .flags = "") },
	{ "cut", describe_cat, SYNTAX("b c d f", .flags = "complement") },
	{ "fold fmt", describe_cat, SYNTAX("w g p", .flags = "spaces") },
	{ "column", describe_cat, SYNTAX("c s o N", .flags = "table") },
	{ "uniq", describe_cat, SYNTAX("f s w", .flags = "count") },
	{ "diff", describe_cat,
	  SYNTAX("C D F I L S U W x X",
		 .flags = "unified brief recursive color") },
	{ "sort", describe_sort,
	  SYNTAX("k o S t T", .flags = "unique reverse") },
	{ "tr", describe_filter, SYNTAX("") },
	{ "sed", describe_sed,
	  SYNTAX("e f l expression file", .suffixed = "i",
		 .flags = "in-place quiet silent regexp-extended null-data "
			  "follow-symlinks") },
	{ "awk gawk mawk", describe_sed,
	  SYNTAX("e f F i v", .flags = "posix") },
	{ "jq yq", describe_jq,
	  SYNTAX("f I L o p", .paired = "arg argjson slurpfile rawfile",
		 .flags = "raw-output compact-output slurp raw-input sort-keys "
			  "exit-status join-output null-input tab inplace") },
	{ "perl ruby", describe_perl,
	  SYNTAX("e E I", .suffixed = "i F M m r") },
	{ "grep egrep fgrep", describe_grep,
	  SYNTAX("A B C d D e f m regexp",
		 .flags = "color line-number ignore-case recursive count quiet "
			  "extended-regexp fixed-strings only-matching "
			  "invert-match files-with-matches") },
	{ "rg", describe_grep,
	  SYNTAX("A B C d e E f g j m M r t T regexp",
		 .flags = "line-number ignore-case smart-case hidden files "
			  "count quiet fixed-strings only-matching "
			  "multiline pcre2 invert-match files-with-matches") },
	{ "curl", describe_curl, &curl_syntax },
	{ "wget", describe_wget, &wget_syntax },
	{ "lynx w3m links elinks html2text pdftotext", describe_browser,
	  SYNTAX("") },
	{ "tee sponge", describe_tee, SYNTAX("") },
	{ "cp mv ln install", describe_copy,
	  SYNTAX("g m o S t target-directory mode owner group suffix") },
	{ "rsync", describe_copy,
	  SYNTAX("e f", .flags = "archive recursive verbose delete progress "
				 "checksum compress update") },
	{ "scp", describe_copy, SYNTAX("c F i J l o P S") },
	{ "rm rmdir unlink trash chmod touch dos2unix", describe_textless,
	  SYNTAX("") },
	{ "truncate", describe_textless, SYNTAX("s") },
	{ "tar bsdtar", describe_tar,
	  SYNTAX("C directory f file strip-components exclude") },
	{ "unzip", describe_unzip, SYNTAX("d P") },
	{ "patch apply_patch applypatch", describe_patch, SYNTAX("p i") },
	{ "git", repository_git, &git_syntax },
	{ "sh bash dash zsh", describe_shell, SYNTAX("o O") },
};

void programs_describe(struct shell_command *c)
{
	struct program program = { NULL, describe_unlisted, &install_syntax };
	const char *name = command_name(c);

	if (!name)
		return;
	for (size_t i = 0; i < LEN(programs); i++)
		if (str_in(name, programs[i].names))
			program = programs[i];
	command_parse(c, program.syntax);
	if (program.describe)
		program.describe(c);
}
