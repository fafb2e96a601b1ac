#include "scanner/shell/programs.h"

#include "scanner/shell/fetch.h"
#include "scanner/shell/file_programs.h"
#include "scanner/shell/install.h"
#include "scanner/shell/repository.h"
#include "scanner/shell/shell.h"
#include "scanner/text/url.h"

struct program {
	const char *names;
	void (*describe)(struct shell_command *c);
	const struct option_syntax *syntax;
};

static void does_nothing(struct shell_command *c)
{
	(void)c;
}

static void reports(struct shell_command *c)
{
	command_as_source(c, &c->out.incidental);
}

static void fingerprints(struct shell_command *c)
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
static void run_script(struct shell_command *c, size_t first,
		       const char *options)
{
	first += !command_option(c, options);
	if (command_option(c, "i in-place inplace"))
		change_operands(c, first, SCOPE_PATH);
	else
		read_operands(c, first);
}

/* BSD's sed -i takes its suffix, often empty, as an argument of its own. */
static void edits(struct shell_command *c)
{
	run_script(c, c->operands.n && !*c->operands.v[0],
		   "e f expression file source");
}

static void queries(struct shell_command *c)
{
	if (command_option(c, "n null-input args jsonargs"))
		command_as_source(c, &c->out.inputs);
	else
		run_script(c,
			   c->operands.n && str_in(c->operands.v[0], "e eval"),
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
static void is_unknown(struct shell_command *c)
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
		is_unknown(c);
}

static void runs_script(struct shell_command *c)
{
	install_by_script(c);
	is_unknown(c);
}

/* What it prints comes from another program, and not from its input. */
static void delegates(struct shell_command *c)
{
	name_arguments(c);
	command_as_source(c, &c->out.inputs);
}

static void finds(struct shell_command *c)
{
	EACH (word, c->argv)
		if (str_in(*word, "-exec -execdir -delete")) {
			delegates(c);
			return;
		}
	reports(c);
}

/* Only with -n or -p are the operands files to go through. */
static void interprets(struct shell_command *c)
{
	if (command_option(c, "e E") && command_option(c, "n p i"))
		run_script(c, 0, "e E");
	else
		is_unknown(c);
}

/* Their options are many, so only an operand that is plainly a page counts. */
static void renders(struct shell_command *c)
{
	EACH (word, c->operands)
		if (url_is(*word))
			fetch_add_page(&c->out, *word);
		else if (str_in(strrchr(*word, '.'), ".html .htm .pdf"))
			flow_add_file(&c->out, c->cwd, *word);
	if (!c->out.inputs.n)
		is_unknown(c);
}

#define SYNTAX(...) (&(const struct option_syntax){ .valued = __VA_ARGS__ })

static const struct program programs[] = {
	{ "echo printf", fingerprints, SYNTAX("") },
	{ "true false : set unset test [ sleep mkdir read exit wait shift "
	  "return break continue trap umask source . code vi vim nvim nano "
	  "emacs open xdg-open",
	  does_nothing, SYNTAX("") },
	{ "ls pwd wc which type command stat file date du tree fd realpath "
	  "readlink basename dirname mktemp whoami uname cmp md5sum sha256sum "
	  "skilltrail",
	  reports, SYNTAX("") },
	{ "find", finds, SYNTAX("") },
	{ "xargs", delegates, SYNTAX("") },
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
	{ "sed", edits,
	  SYNTAX("e f l expression file", .suffixed = "i",
		 .flags = "in-place quiet silent regexp-extended null-data "
			  "follow-symlinks") },
	{ "awk gawk mawk", edits, SYNTAX("e f F i v", .flags = "posix") },
	{ "jq yq", queries,
	  SYNTAX("f I L o p", .paired = "arg argjson slurpfile rawfile",
		 .flags = "raw-output compact-output slurp raw-input sort-keys "
			  "exit-status join-output null-input tab inplace") },
	{ "perl ruby", interprets, SYNTAX("e E I", .suffixed = "i F M m r") },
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
	{ "lynx w3m links elinks html2text pdftotext", renders, SYNTAX("") },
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
