#include "scanner/harness/conformance.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/cli/command.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

#define RECORDING_MAX (1024 * MIB)

static const char *const gains[GRADES] = {
	[GRADE_CAPTURE] = "each version gets its writer",
	[GRADE_LINEAGE] = "lines can be tied to what the writer read",
	[GRADE_REPLAYABLE] = "the feed holds the task and inputs for a replay",
};

static int judge_file(const char *name, struct conformance *c)
{
	bool piped = str_eq(name, "-");
	int fd = piped ? STDIN_FILENO : open(name, O_RDONLY | O_CLOEXEC);
	struct buf bytes = { 0 }, scratch = { 0 };
	int rc = fd < 0 ? -1 : file_read_fd(fd, &bytes, RECORDING_MAX);
	struct span rest;

	if (rc < 0 && errno == EFBIG)
		error_invalid(
			"the feed is over the limit of 1 GiB; give a part");
	else if (rc < 0)
		error_errno("cannot read '%s'", piped ? "stdin" : name);
	rest = buf_span(&bytes);
	if (utf16_bom_encoding(rest))
		utf16_decode(&scratch, rest, utf16_bom_encoding(rest));
	rest = utf8_skip_bom(scratch.n ? buf_span(&scratch) : rest);
	if (rc == 0)
		conformance_judge(c, rest);
	buf_release(&bytes);
	buf_release(&scratch);
	file_close(fd);
	return rc;
}

static void encode(json_object *o, const struct conformance *c)
{
	json_object *missed, *list;

	json_set_str(o, "level", grade_name(c->reached));
	json_set_int(o, "lines", c->lines);
	json_set_int(o, "sessions", c->sessions);
	json_set_int(o, "sources", c->sources);
	json_set_int(o, "writes", c->writes);
	missed = json_set_object(o, "missed");
	for (enum grade g = GRADE_CAPTURE; g < GRADES; g++)
		json_set_int(missed, grade_name(g), c->missed[g]);
	list = json_set_array(o, "shortfalls");
	EACH (s, c->shortfalls) {
		json_object *item = json_add_object(list);

		json_set_str(item, "level", grade_name(s->grade));
		json_set(item, "line",
			 s->line ? json_object_new_int64(s->line) : NULL);
		json_set_str(item, "reason", s->reason);
	}
}

static void print_grade(struct output *out, const struct conformance *c,
			enum grade grade)
{
	bool reached = grade <= c->reached;

	output_line(out, reached ? GREEN : RED, "%-3s  %-10s  %s",
		    reached ? "yes" : "no", grade_name(grade), gains[grade]);
	EACH (s, c->shortfalls)
		if (s->grade == grade && s->line)
			output_line(out, PLAIN, "       line %lld: %s",
				    (long long)s->line, s->reason);
		else if (s->grade == grade)
			output_line(out, PLAIN, "       %s", s->reason);
	if (c->missed[grade] > SHORTFALLS_LISTED)
		output_line(out, DIM, "       and %lld more",
			    (long long)c->missed[grade] - SHORTFALLS_LISTED);
}

static void print(struct output *out, const struct conformance *c)
{
	output_line(out, BOLD,
		    "level: %s (%lld session%s, %lld source%s, %lld write%s)",
		    grade_name(c->reached), (long long)c->sessions,
		    plural(c->sessions), (long long)c->sources,
		    plural(c->sources), (long long)c->writes,
		    plural(c->writes));
	for (enum grade g = GRADE_CAPTURE; g < GRADES; g++)
		print_grade(out, c, g);
}

static enum status run(struct invocation *in)
{
	const char *level = flag(in, "level");
	enum grade wanted = level ? grade_named(level) : GRADE_CAPTURE;
	struct conformance c = { 0 };

	if (wanted == GRADES || wanted == GRADE_NONE) {
		error_invalid("--level takes capture, lineage or replayable, "
			      "not '%s'",
			      level);
		return STATUS_FAILED;
	}
	if (judge_file(in->count ? in->operands[0] : "-", &c) < 0)
		return STATUS_FAILED;
	OUTPUT_RESULT(in, &c, print, encode);
	conformance_release(&c);
	if (c.empty)
		return STATUS_BLIND;
	return c.reached < wanted ? STATUS_FINDINGS : STATUS_FINE;
}

const struct command conformance_command = {
	.name = "conformance",
	.operands = "[FILE]",
	.summary = "say which level a platform's recorded feed reaches",
	.max = 1,
	.run = run,
	.flags = { { "level", "capture|lineage|replayable",
		     "exit 1 below this; by default capture", 0 } },
	.reports = true,
	.bare = true,
};
