#include "scanner/shell/sections.h"

#include "scanner/base/path.h"
#include "scanner/shell/lexer.h"
#include "scanner/shell/repository.h"

#define GREPS "grep egrep fgrep rg ag ack ugrep"

/* These programs show the files that the call names, and name no others. */
#define FILE_READERS "cat head tail nl less more bat sed"

/* These only print what is in files, so their text can claim anything. */
#define FILTERS                                                                \
	FILE_READERS " rev zcat tac strings cut fold fmt column uniq sort tr " \
		     "awk gawk mawk jq yq perl ruby tee xargs find shell"

/* More lines than this are as good as all. */
#define LINES_MAX 1000000

static bool is_unknown(const char *word)
{
	return strchr(word, WORD_UNKNOWN) || strchr(word, '{');
}

/* The absolute path or pattern, for the caller to free; or NULL. */
static char *path_of(const char *cwd, const char *word)
{
	return is_unknown(word) || str_eq(word, "-") ? NULL
						     : path_absolute(cwd, word);
}

static struct section *add_section(struct sections *list,
				   enum section_form form,
				   const struct shell_command *c)
{
	struct section *s = sections_add(list, form, c->name, NULL);

	if (form != SECTION_PLAIN && form != SECTION_PAGES)
		str_set(&s->dir, c->cwd);
	flow_sources(&c->out, &s->sources);
	if (!c->out.inputs.n)
		s->flags |= SECTION_INCIDENTAL;
	return s;
}

void sections_of_flow(struct sections *list, size_t first,
		      const struct flow *out)
{
	sections_truncate(list, first);
	add_section(list, SECTION_PLAIN,
		    &(struct shell_command){ .out = *out });
}

/*
 * Adds a line that the command spells out. One with a pattern or an unknown
 * value in it is the start of a heading, which sections_of_loop() may complete.
 */
static void add_label(struct sections *list, const char *cwd, struct span line)
{
	struct section *s = sections_add(list, SECTION_LABEL, NULL, NULL);
	size_t start = 0, end;

	line = span_trim(line);
	while (start < line.n && line.p[start] != WORD_UNKNOWN &&
	       !(line.p[start] == '*' && start + 1 < line.n &&
		 is_one_of(line.p[start + 1], "./")))
		start++;
	s->lines = 1;
	s->before = label_of(line, NULL);
	if (start == line.n)
		return;
	for (end = start + 1;
	     end < line.n && !is_one_of(line.p[end], " :=]>)");)
		end++;
	while (start && !is_one_of(line.p[start - 1], " :=[<(#"))
		start--;
	str_set(&s->dir, cwd);
	s->lines = 0;
	s->before = label_of(span_take(line, start), NULL);
	s->after = label_of(span_skip(line, end), NULL);
}

/* What echo or printf prints. Of a format, only "%s" and "\n" are known. */
static void expand_echo(const struct shell_command *c, struct buf *out)
{
	bool format = str_eq(c->name, "printf"), escapes = format;
	size_t i = 0;

	while (c->argv.v[i++] != command_program(c))
		continue;
	for (; i < c->argv.n && str_in(c->argv.v[i], format ? "--" : "-e -n");
	     i++)
		escapes |= str_eq(c->argv.v[i], "-e");
	while (i < c->argv.n) {
		for (const char *p = c->argv.v[i++]; *p; p++)
			if (escapes && p[0] == '\\' && p[1] == 'n') {
				buf_addc(out, '\n');
				p++;
			} else if (format && p[0] == '%' && p[1] == 's' &&
				   i < c->argv.n) {
				buf_adds(out, c->argv.v[i++]);
				p++;
			} else {
				buf_addc(out, *p);
			}
		buf_adds(out, i < c->argv.n ? " " : "");
	}
	buf_adds(out, format ? "" : "\n");
}

static void add_echo(struct sections *list, const struct shell_command *c)
{
	struct buf text = { 0 };
	struct span rest, line;

	expand_echo(c, &text);
	for (rest = buf_span(&text);
	     list->n <= SECTIONS_MAX && span_line(&rest, &line);)
		add_label(list, c->cwd, line);
	buf_release(&text);
}

/* The lines that head, tail or "sed -n 1,20p" select. */
struct shown_lines {
	size_t skipped, lines;
	bool verbatim, numbered;
};

static size_t read_count(struct span text)
{
	int64_t n;

	return span_number(text, &n) && n <= LINES_MAX ? (size_t)n : 0;
}

static struct shown_lines select_of_sed(const struct shell_command *c)
{
	struct span script = span_of(c->operands.n ? c->operands.v[0] : ""),
		    from;
	size_t first, last;

	if (c->options.n != 1 || !command_option(c, "n") ||
	    !span_ends(script, "p"))
		return (struct shown_lines){ 0 };
	script.n--;
	span_cut(&script, ',', &from);
	first = read_count(from);
	last = script.n ? read_count(script) : first;
	if (!first || last < first)
		return (struct shown_lines){ 0 };
	return (struct shown_lines){ first - 1, last - first + 1,
				     .verbatim = true };
}

/* With several files, the numbers would run on. */
static bool numbers_lines(const struct shell_command *c)
{
	return c->argv.n == 3 && c->operands.n == 1 &&
	       ((str_eq(c->name, "nl") && str_eq(c->argv.v[1], "-ba")) ||
		(str_eq(c->name, "cat") && str_eq(c->argv.v[1], "-n")));
}

static struct shown_lines select_lines(const struct shell_command *c)
{
	const char *count = command_option(c, "n lines");
	bool head = str_eq(c->name, "head");
	struct shown_lines s = { 0 };

	if (str_eq(c->name, "sed"))
		return select_of_sed(c);
	if (numbers_lines(c))
		return (struct shown_lines){ .verbatim = true,
					     .numbered = true };
	if (!head && !str_eq(c->name, "tail"))
		return (struct shown_lines){
			.verbatim = str_eq(c->name, "cat") && !c->options.n
		};
	if (command_option(c, "c bytes"))
		return s;
	EACH (word, c->argv)
		if (!count && (*word)[0] == '-' && is_digit((*word)[1]))
			count = *word + 1;
	if (count && *count == '+' && !head) {
		s.skipped = MAX(read_count(span_of(count + 1)), 1) - 1;
		s.verbatim = true;
	} else {
		s.lines = count ? read_count(span_of(count)) : 10;
		s.verbatim = head && s.lines;
	}
	return s;
}

static void set_file(struct section *s, const struct shell_command *c,
		     const char *word)
{
	struct shown_lines selection = select_lines(c);

	s->path = path_of(c->cwd, word);
	if (s->path && !strpbrk(word, "*?"))
		s->flags |= SECTION_ONE_FILE;
	if (selection.verbatim)
		s->flags |= SECTION_VERBATIM;
	if (selection.numbered)
		s->flags |= SECTION_NUMBERED;
	s->skipped = selection.skipped;
	s->lines = selection.lines;
}

static void set_head_heading(struct section *s)
{
	s->form = SECTION_HEADED;
	s->before = label_of(span_of("==> "), NULL);
	s->after = label_of(span_of(" <=="), NULL);
	s->lines = 0;
}

/* Adds a section for each operand. Before each, head and tail name it. */
static void add_files(struct sections *list, const struct shell_command *c)
{
	bool heads = str_in(c->name, "head tail") &&
		     !command_option(c, "q quiet silent");

	EACH (word, c->operands) {
		bool several = strpbrk(*word, "*?") || is_unknown(*word);
		struct section *s;
		struct flow file = { 0 };

		if (list->n > SECTIONS_MAX)
			return;
		if (heads && !several && c->operands.n > 1) {
			char *heading = xformat("==> %s <==", *word);

			add_label(list, c->cwd, span_of(heading));
			free(heading);
		}
		s = sections_add(list, SECTION_PLAIN, c->name, NULL);
		if (!flow_add_file(&file, c->cwd, *word))
			command_as_source(c, &file.inputs);
		s->sources = file.inputs;
		set_file(s, c, *word);
		if (several)
			str_set(&s->dir, c->cwd);
		if (several && heads)
			set_head_heading(s);
	}
}

static bool has_source(const struct shell_command *c, enum source_kind kind)
{
	EACH (in, c->out.inputs)
		if (in->kind == kind)
			return true;
	return false;
}

static bool has_argument(const struct shell_command *c, const char *words)
{
	EACH (word, c->argv)
		if (word > c->argv.v && str_in(*word, words))
			return true;
	return false;
}

static void add_git(struct sections *list, const struct shell_command *c)
{
	const char *verb = c->operands.n ? c->operands.v[0] : "";
	const char *last =
		c->operands.n > 1 ? c->operands.v[c->operands.n - 1] : "";
	const char *file = strchr(last, ':');
	bool from_top = !str_in(verb, "grep blame") &&
			!command_option(c, "relative no-index");
	struct section *s = add_section(list, SECTION_PLAIN, c);

	if (str_eq(verb, "show") && file && c->operands.n == 2) {
		s->form = SECTION_STORED;
		from_top = *++file != '.' || !is_one_of(file[1], "./");
	} else if (str_eq(verb, "blame")) {
		s->form = SECTION_STORED;
		file = last;
	} else if (str_eq(verb, "grep") && !command_option(c, "h l L c")) {
		s->form = SECTION_GREP;
		from_top = command_option(c, "full-name");
	} else if (str_in(verb, "diff show log")) {
		s->form = SECTION_DIFF;
	} else {
		return;
	}
	s->flags |= SECTION_GIT;
	/* Git drops the first slash of a path that is outside a repository. */
	s->dir = command_option(c, "no-index") && *last == '/'
			 ? xstrdup("/")
			 : repository_dir(c, from_top);
	if (s->form == SECTION_STORED)
		s->path = flow_path(s->dir, file);
}

static void add_diff(struct sections *list, const struct shell_command *c)
{
	struct section *s = add_section(list, SECTION_DIFF, c);

	if (c->operands.n == 2 && !command_option(c, "r recursive")) {
		s->path = flow_path(c->cwd, c->operands.v[0]);
		s->other = flow_path(c->cwd, c->operands.v[1]);
	}
	/* Anything may be on the other side. */
	if (!command_option(c, "r recursive") && !(s->path && s->other))
		s->form = SECTION_PLAIN;
}

/* With one file, grep does not name it, and its lines could name any other. */
static bool grep_names_files(const struct shell_command *c)
{
	size_t first = !command_option(c, "e f file regexp");
	const char *word = first < c->operands.n ? c->operands.v[first] : ".";
	char *path = flow_path(c->cwd, word);
	struct stat st;
	bool is_file = path && stat(path, &st) == 0
			       ? !S_ISDIR(st.st_mode)
			       : has_source(c, SOURCE_FILE);

	free(path);
	if (command_option(c, str_eq(c->name, "rg") ? "I no-filename"
						    : "h no-filename"))
		return false;
	return c->operands.n > first + 1 || !is_file;
}

static bool same_inputs(const struct inputs *a, const struct inputs *b)
{
	for (size_t i = 0; a->n == b->n && i < a->n; i++)
		if (!input_eq(&a->v[i], &b->v[i]))
			return false;
	return a->n == b->n;
}

/* Adds the sections of a command that has nothing piped into it. */
static void add_first(struct sections *list, const struct shell_command *c)
{
	bool runs_others = str_in(c->name, "xargs find");

	if (str_in(c->name, "echo printf") && !c->out.inputs.n) {
		add_echo(list, c);
	} else if (!c->out.inputs.n && !c->out.incidental.n) {
		return;
	} else if (has_source(c, SOURCE_WEB) ||
		   (c->in.inputs.n &&
		    same_inputs(&c->in.inputs, &c->out.inputs))) {
		add_section(list, SECTION_PLAIN, c);
	} else if (str_eq(c->name, "sed")) {
		struct section *s = add_section(list, SECTION_PLAIN, c);

		if (c->operands.n == 2 && !command_option(c, "e f"))
			set_file(s, c, c->operands.v[1]);
	} else if (str_in(c->name, FILE_READERS) && c->operands.n) {
		add_files(list, c);
	} else if (str_eq(c->name, "git")) {
		add_git(list, c);
	} else if (str_eq(c->name, "diff")) {
		add_diff(list, c);
	} else if (str_in(c->name, GREPS)) {
		add_section(list,
			    grep_names_files(c) ? SECTION_GREP : SECTION_PLAIN,
			    c);
	} else if (runs_others && has_argument(c, GREPS)) {
		add_section(list, SECTION_GREP, c);
	} else if (runs_others && has_argument(c, "head tail")) {
		set_head_heading(add_section(list, SECTION_HEADED, c));
	} else {
		add_section(list,
			    str_in(c->name, FILTERS) || !c->out.inputs.n ||
					    has_source(c, SOURCE_FILE)
				    ? SECTION_PLAIN
				    : SECTION_PAGES,
			    c);
	}
}

void sections_of_command(struct sections *list, size_t piped,
			 const struct shell_command *c)
{
	bool filters = same_inputs(&c->in.inputs, &c->out.inputs) &&
		       same_inputs(&c->in.incidental, &c->out.incidental);

	if (list->n > SECTIONS_MAX)
		return;
	if (list->n == piped || str_eq(c->name, "xargs")) {
		sections_truncate(list, piped);
		add_first(list, c);
	} else if (filters && list->n == piped + 1 &&
		   list->v[piped].form != SECTION_LABEL) {
		struct section *s = &list->v[piped];
		struct shown_lines selection = select_lines(c);

		/* A form outlasts a filter, or else is not recognised. */
		if (!selection.verbatim || s->lines)
			s->flags &= ~(unsigned)SECTION_VERBATIM;
		s->skipped += selection.skipped;
		s->lines = selection.lines;
	} else if (!filters || !str_in(c->name, "cat head tail tee less")) {
		sections_of_flow(list, piped, &c->out);
	}
}

void sections_of_loop(struct sections *list, size_t first)
{
	struct section *heading = NULL, *file = NULL, merged;

	for (struct section *s = list->v + first; s < list->v + list->n; s++) {
		if (s->form == SECTION_LABEL && s->dir && !heading && !file)
			heading = s;
		else if (s->form != SECTION_LABEL && file)
			return;
		else if (s->form != SECTION_LABEL)
			file = s;
	}
	if (!heading || !file || file->sources.n != 1 ||
	    file->sources.v->kind != SOURCE_TOOL ||
	    !str_in(file->tool, FILTERS " " GREPS))
		return;
	merged = *file;
	*file = (struct section){ 0 };
	merged.form = SECTION_HEADED;
	merged.before = heading->before;
	merged.after = heading->after;
	merged.lines = 0;
	str_set(&merged.dir, heading->dir);
	sections_truncate(list, first);
	PUSH(*list, merged);
}

static bool has_input(const struct sections *list, const struct input *wanted)
{
	EACH (s, *list)
		EACH (in, s->sources)
			if (input_eq(in, wanted))
				return true;
	return false;
}

bool sections_cover(const struct sections *list, const struct inputs *sources)
{
	EACH (in, *sources)
		if (in->kind != SOURCE_TOOL && !has_input(list, in))
			return false;
	return true;
}
