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

static int read_feed(const char *name, struct conformance *c)
{
	bool piped = str_eq(name, "-");
	int fd = piped ? STDIN_FILENO : open(name, O_RDONLY | O_CLOEXEC);
	struct buf bytes = { 0 }, scratch = { 0 };
	int rc = fd < 0 ? -1 : file_read_fd(fd, &bytes, RECORDING_MAX);
	struct span rest, line;

	if (rc < 0 && errno == EFBIG)
		error_invalid(
			"the feed is over the limit of 1 GiB; give a part");
	else if (rc < 0)
		error_errno("cannot read '%s'", piped ? "stdin" : name);
	rest = buf_span(&bytes);
	if (utf16_marked(rest))
		utf16_decode(&scratch, rest, utf16_marked(rest));
	rest = utf8_unmarked(scratch.n ? buf_span(&scratch) : rest);
	while (rc == 0 && span_line(&rest, &line))
		conformance_take(c, line);
	buf_release(&bytes);
	buf_release(&scratch);
	file_close(fd);
	return rc;
}

static void describe(json_object *o, const struct conformance *c,
		     enum grade reached)
{
	json_object *missed, *list;

	json_set_str(o, "level", grade_name(reached));
	json_set_int(o, "lines", c->lines);
	json_set_int(o, "sessions", (int64_t)c->sessions.n);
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
			enum grade grade, bool reached)
{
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

static void fingerprint(struct output *out, const struct conformance *c,
			enum grade reached)
{
	output_line(out, BOLD,
		    "level: %s (%zu session%s, %lld source%s, %lld write%s)",
		    grade_name(reached), c->sessions.n,
		    plural((int64_t)c->sessions.n), (long long)c->sources,
		    plural(c->sources), (long long)c->writes,
		    plural(c->writes));
	for (enum grade g = GRADE_CAPTURE; g < GRADES; g++)
		print_grade(out, c, g, g <= reached);
}

static enum status run(struct invocation *in)
{
	const char *level = flag(in, "level");
	enum grade wanted = level ? grade_named(level) : GRADE_CAPTURE;
	enum status status = STATUS_FAILED;
	struct conformance c = { 0 };

	if (wanted == GRADES || wanted == GRADE_NONE) {
		error_invalid("--level takes capture, lineage or replayable, "
			      "not '%s'",
			      flag(in, "level"));
	} else if (read_feed(in->count ? in->operands[0] : "-", &c) == 0) {
		bool empty = !c.sessions.n && !c.shortfalls.n;
		enum grade reached = conformance_finish(&c);

		if (in->json)
			describe(in->json, &c, reached);
		else
			fingerprint(&in->out, &c, reached);
		status = empty		    ? STATUS_BLIND
			 : reached < wanted ? STATUS_FINDINGS
					    : STATUS_FINE;
	}
	conformance_release(&c);
	return status;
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
