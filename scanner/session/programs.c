#include "scanner/session/programs.h"

#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/session/lexer.h"
#include "scanner/session/shell.h"
#include "scanner/text/url.h"

#define PROGRAM_NAME_MAX 40

struct option {
	struct span name; /* without dashes */
	const char *value;
};

/* A command taken apart. The strings are borrowed from it. */
struct call {
	struct command *c;
	const char *name;
	VEC(struct option) options;
	VEC(const char *) operands;
};

struct program {
	const char *names;
	void (*describe)(const struct call *call);
	const char *valued; /* the options that take a value */
};

void command_release(struct command *c)
{
	strings_release(&c->argv);
	buf_release(&c->document);
	flow_release(&c->in);
	flow_release(&c->spliced);
	flow_release(&c->out);
}

/* Skips sudo, env and the like, with their options and assignments. */
static size_t program_index(const struct strings *argv)
{
	size_t i = 0;

	while (i < argv->n &&
	       str_in(path_base(argv->v[i]),
		      "sudo doas env command exec time nohup nice timeout "
		      "stdbuf builtin"))
		for (i++; i < argv->n; i++) {
			if (str_in(argv->v[i], "-u -g"))
				i++;
			else if (argv->v[i][0] != '-' &&
				 !is_digit(argv->v[i][0]) &&
				 !strchr(argv->v[i], '='))
				break;
		}
	return MIN(i, argv->n);
}

/* Returns how many of the following arguments it used. */
static size_t parse_option(struct call *call, const char *arg, const char *next,
			   const char *valued)
{
	struct option o = { 0 };

	if (arg[1] == '-') {
		o.name = (struct span){ arg + 2, strcspn(arg + 2, "=") };
		if (arg[2 + o.name.n])
			o.value = arg + 3 + o.name.n;
		else if (span_in(o.name, valued))
			o.value = next;
		PUSH(call->options, o);
		return o.value == next;
	}
	for (arg++; *arg && !o.value; arg++) {
		o.name = (struct span){ arg, 1 };
		if (span_in(o.name, valued))
			o.value = arg[1] ? arg + 1 : next;
		PUSH(call->options, o);
	}
	return o.value == next;
}

static void parse(struct call *call, size_t first, const char *valued)
{
	const struct strings *argv = &call->c->argv;
	bool ended = false;

	for (size_t i = first + 1; i < argv->n; i++) {
		const char *arg = argv->v[i];

		if (ended || arg[0] != '-' || !arg[1])
			PUSH(call->operands, arg);
		else if (str_eq(arg, "--"))
			ended = true;
		else
			i += parse_option(call, arg,
					  i + 1 < argv->n ? argv->v[i + 1] : "",
					  valued);
	}
}

/* The value of the first of these options, "" if it has none, or NULL. */
static const char *option(const struct call *call, const char *names)
{
	EACH (o, call->options)
		if (span_in(o->name, names))
			return o->value ? o->value : "";
	return NULL;
}

static void as_tool(const struct call *call, struct inputs *list)
{
	inputs_add(list, SOURCE_TOOL, call->name);
}

static void does_nothing(const struct call *call)
{
	(void)call;
}

static void reports(const struct call *call)
{
	as_tool(call, &call->c->out.incidental);
}

static void prints(const struct call *call)
{
	flow_add(&call->c->out, &call->c->spliced);
}

static void read_operands(const struct call *call, size_t first)
{
	struct command *c = call->c;

	flow_add(&c->out, &c->spliced);
	if (first >= call->operands.n)
		flow_add(&c->out, &c->in);
	for (size_t i = first; i < call->operands.n; i++) {
		const char *word = call->operands.v[i];

		if (str_eq(word, "-"))
			flow_add(&c->out, &c->in);
		else if (url_is(word))
			inputs_add(&c->out.inputs, SOURCE_WEB, word);
		else if (!flow_add_file(&c->out, c->cwd, word) &&
			 !c->spliced.inputs.n)
			as_tool(call, &c->out.inputs);
	}
}

static void reads(const struct call *call)
{
	read_operands(call, 0);
}

static void filters(const struct call *call)
{
	flow_add(&call->c->out, &call->c->in);
}

static void change_operands(const struct call *call, size_t first,
			    enum scope scope)
{
	for (size_t i = first; i < call->operands.n; i++)
		flow_target(call->c->action, call->c->cwd, call->operands.v[i],
			    scope);
}

/* The first operand is a script, unless an option gave one. */
static size_t after_script(const struct call *call)
{
	return !option(call, "e f expression file regexp");
}

static void edits(const struct call *call)
{
	if (option(call, "i in-place inplace"))
		change_operands(call, after_script(call), SCOPE_PATH);
	else
		read_operands(call, after_script(call));
}

static void searches(const struct call *call)
{
	size_t first = after_script(call);
	bool files = !option(call, "l L c files") &&
		     (first < call->operands.n || call->c->in.inputs.n);

	for (size_t i = first; i < call->operands.n; i++)
		files = files && shell_names_file(call->operands.v[i]);
	if (files)
		read_operands(call, first);
	else
		as_tool(call, &call->c->out.inputs);
}

static void add_url(struct flow *flow, const char *word)
{
	char *url;

	if (span_starts(span_of(word), "file://")) {
		flow_add_file(flow, NULL, word + strlen("file://"));
		return;
	}
	/* Without a scheme, only what starts like a host is taken for one. */
	if (!url_is(word) &&
	    (!is_alnum(word[0]) || strpbrk(word, " \n") ||
	     strcspn(word, ".") >= strcspn(word, "/=")) &&
	    !span_starts(span_of(word), "localhost"))
		return;
	url = xformat("%s%s", url_is(word) ? "" : "http://", word);
	for (char *at = url; *at; at++)
		if (*at == WORD_UNKNOWN)
			*at = '*';
	inputs_add(&flow->inputs, SOURCE_WEB, url);
	free(url);
}

static void save_by_name(const struct call *call, const struct flow *pages,
			 const char *folder)
{
	EACH (in, pages->inputs) {
		const char *name = path_base(in->locator);
		char *path = xformat("%s/%.*s", folder ? folder : ".",
				     (int)strcspn(name, "?#"), name);
		struct flow one = { .inputs = { in, 1, 1 } };

		flow_write(&one, call->c->action, call->c->cwd, path, true);
		free(path);
	}
}

static void fetches(const struct call *call)
{
	bool wget = str_eq(call->name, "wget"), schemes = false;
	const char *file =
		option(call, wget ? "O output-document" : "o output");
	struct flow pages = { 0 };

	/* The value of an option that we do not know must not pass for a URL.
	 */
	EACH (word, call->operands)
		schemes = schemes || url_is(*word);
	EACH (word, call->operands)
		if (!schemes || url_is(*word))
			add_url(&pages, *word);
	if (option(call, "url"))
		add_url(&pages, option(call, "url"));
	if (!pages.inputs.n)
		as_tool(call, &pages.inputs);
	if (file && !str_in(file, "- /dev/stdout"))
		flow_write(&pages, call->c->action, call->c->cwd, file, true);
	else if (!file && (wget || option(call, "O remote-name")))
		save_by_name(call, &pages,
			     option(call, wget ? "P directory-prefix"
					       : "output-dir"));
	else
		flow_add(&call->c->out, &pages);
	flow_release(&pages);
}

static void tees(const struct call *call)
{
	struct command *c = call->c;

	EACH (word, call->operands)
		flow_write(&c->in, c->action, c->cwd, *word,
			   !option(call, "a append"));
	flow_add(&c->out, &c->in);
}

static void copy_to(const struct call *call, const char *from, const char *to)
{
	struct command *c = call->c;
	struct target *t = flow_target(c->action, c->cwd, to, SCOPE_TREE);
	struct flow flow = { 0 };

	if (t && !str_eq(call->name, "ln") &&
	    flow_add_file(&flow, c->cwd, from)) {
		flow_sources(&flow, &t->from);
		t->whole = true;
	}
	flow_release(&flow);
}

/* Only the disk could say whether the last operand is a folder to copy into. */
static void copies(const struct call *call)
{
	const char *to = str_eq(call->name, "rsync")
				 ? NULL
				 : option(call, "t target-directory");
	size_t n = call->operands.n;

	if (!to && n)
		to = call->operands.v[--n];
	for (size_t i = 0; i < n; i++) {
		const char *from = call->operands.v[i];
		char *inside = path_join(to, path_base(from));

		copy_to(call, from, inside);
		if (n == 1 && !span_ends(span_of(to), "/"))
			copy_to(call, from, to);
		if (str_eq(call->name, "mv"))
			flow_target(call->c->action, call->c->cwd, from,
				    SCOPE_TREE);
		free(inside);
	}
}

static void changes(const struct call *call)
{
	change_operands(call, 0, SCOPE_TREE);
}

static void unpacks(const struct call *call)
{
	const char *dir = option(call, "C directory d");
	bool extracts =
		!option(call, "c t l p create list") &&
		(str_eq(call->name, "unzip") || option(call, "x extract") ||
		 (call->operands.n && call->operands.v[0][0] == 'x'));

	if (extracts)
		flow_target(call->c->action, call->c->cwd, dir ? dir : ".",
			    SCOPE_TREE);
	reports(call);
}

static void patches(const struct call *call)
{
	struct command *c = call->c;

	action_patch(c->action, c->cwd, buf_span(&c->document));
	if (str_eq(call->name, "patch"))
		flow_target(c->action, c->cwd,
			    call->operands.n ? call->operands.v[0] : ".",
			    SCOPE_TREE);
	else if (call->operands.n)
		action_patch(c->action, c->cwd, span_of(call->operands.v[0]));
}

/* The top of the work tree that holds `dir`, or else `dir`. */
static void change_repository(const struct call *call, const char *dir)
{
	char *top = xstrdup(dir);
	bool found;

	do {
		char *git = path_join(top, ".git");

		found = access(git, F_OK) == 0;
		free(git);
	} while (!found && path_up(top));
	action_target(call->c->action, NULL, found ? top : dir, SCOPE_TREE);
	free(top);
}

static void runs_git(const struct call *call)
{
	const char *verb = call->operands.n ? call->operands.v[0] : "";
	const char *given = option(call, "C");
	char *dir = flow_path(call->c->cwd, given ? given : ".");

	if (dir &&
	    str_in(verb, "checkout switch restore pull merge rebase reset "
			 "stash apply am cherry-pick revert clean mv rm "
			 "submodule"))
		change_repository(call, dir);
	else if (str_eq(verb, "clone"))
		flow_target(call->c->action, dir,
			    call->operands.n > 2 ? call->operands.v[2] : ".",
			    SCOPE_TREE);
	as_tool(call, str_in(verb, "show diff log grep blame")
			      ? &call->c->out.inputs
			      : &call->c->out.incidental);
	free(dir);
}

/* Finds paths in an argument, which may be a whole script in any language. */
static void name_paths(const struct command *c, struct span text)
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

/* At the end of a pipe it is taken to reshape its input, as pandoc would. */
static void is_unknown(const struct call *call)
{
	struct command *c = call->c;

	if (option(call, "i") && str_in(call->name, "perl ruby"))
		change_operands(call, 0, SCOPE_PATH);
	EACH (word, call->operands)
		if (strchr(*word, '/') || shell_names_file(*word))
			flow_target(c->action, c->cwd, *word, SCOPE_NAMED);
	for (size_t i = 1; i < c->argv.n; i++)
		name_paths(c, span_of(c->argv.v[i]));
	name_paths(c, buf_span(&c->document));
	if (c->in.inputs.n)
		flow_add(&c->out, &c->in);
	else
		as_tool(call, &c->out.inputs);
}

static const struct program programs[] = {
	{ "echo printf", prints, "" },
	{ "true false : set unset test [ [[ sleep mkdir touch read exit wait "
	  "popd code vi vim nvim nano emacs open xdg-open",
	  does_nothing, "" },
	{ "ls pwd wc which type stat file date du tree find fd realpath "
	  "readlink "
	  "basename dirname whoami uname cmp md5sum sha256sum skilltrail",
	  reports, "" },
	{ "cat tac less more bat uniq strings rev html2text pdftotext lynx w3m "
	  "expand",
	  reads, "" },
	{ "head tail", reads, "n c lines bytes" },
	{ "nl cut sort fold fmt column", reads, "b w d f c k t s" },
	{ "diff", reads, "U" },
	{ "tr", filters, "" },
	{ "sed", edits, "e f expression file" },
	{ "awk gawk jq yq", edits, "F v f" },
	{ "grep egrep fgrep rg ag", searches,
	  "e f A B C m g t regexp file context glob type max-count" },
	{ "curl", fetches,
	  "A b c C d D e E F H K m o r T u U w x X y Y z cookie data data-raw "
	  "data-binary data-urlencode form header json max-time oauth2-bearer "
	  "output output-dir proxy proxy-user referer request retry url user "
	  "user-agent write-out connect-timeout" },
	{ "wget", fetches,
	  "O P o T t U output-document directory-prefix header user password "
	  "http-user http-password post-data user-agent timeout tries" },
	{ "tee sponge", tees, "" },
	{ "cp mv ln install", copies, "t m target-directory mode" },
	{ "rsync", copies, "e exclude include" },
	{ "rm rmdir unlink trash chmod truncate dos2unix", changes, "s" },
	{ "tar unzip", unpacks, "C directory d f file" },
	{ "patch apply_patch applypatch", patches, "p i" },
	{ "git", runs_git, "C c b branch depth" },
};

/* The name is stored, so it must not be a stray piece of the command. */
static const char *program_name(const char *word)
{
	const char *name = path_base(word);
	size_t n = 0;

	while (is_alnum(name[n]) || is_one_of(name[n], "._+-:["))
		n++;
	return n && !name[n] && n <= PROGRAM_NAME_MAX ? name : "shell";
}

void programs_describe(struct command *c)
{
	struct program program = { NULL, is_unknown, "" };
	size_t first = program_index(&c->argv);
	struct call call = { .c = c };

	if (first == c->argv.n)
		return;
	call.name = program_name(c->argv.v[first]);
	for (size_t i = 0; i < LEN(programs); i++)
		if (str_in(call.name, programs[i].names))
			program = programs[i];
	parse(&call, first, program.valued);
	program.describe(&call);
	free(call.options.v);
	free(call.operands.v);
}

const char *programs_new_dir(const struct command *c)
{
	if (!c->argv.n || !str_in(c->argv.v[0], "cd pushd"))
		return NULL;
	if (c->argv.n == 1)
		return "~";
	return str_eq(c->argv.v[c->argv.n - 1], "-") ? ""
						     : c->argv.v[c->argv.n - 1];
}

const char *programs_script(const struct command *c)
{
	size_t i = program_index(&c->argv);

	if (i == c->argv.n ||
	    !str_in(path_base(c->argv.v[i]), "sh bash dash zsh ksh"))
		return NULL;
	for (i++; i < c->argv.n && c->argv.v[i][0] == '-'; i++)
		if (c->argv.v[i][1] != '-' && strchr(c->argv.v[i], 'c') &&
		    i + 1 < c->argv.n)
			return c->argv.v[i + 1];
	return i == c->argv.n ? c->document.p : NULL;
}
