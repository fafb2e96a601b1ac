#include "agent/report/judge.h"

#include "scanner/base/clock.h"

const struct version_view *judge_page(struct judge *j, int64_t version)
{
	return lineage_view(&j->lineage, j->skill->skill, version);
}

bool judge_wants(const struct judge *j, int64_t version)
{
	const int64_t key[] = { j->skill->skill, version };

	return !j->out->only || table_get(j->out->only, KEY(key));
}

bool judge_is_late(struct judge *j)
{
	if (j->out->deadline != NEVER && clock_steady() > j->out->deadline)
		j->out->late = true;
	return j->out->late;
}

bool merely_found(const struct version_view *p)
{
	return p->version.change == CHANGE_FOUND &&
	       !p->attribution.writer.harness;
}

bool writer_fits(const struct rule *r, const struct writer *w)
{
	return r->writer != (w->harness ? WRITER_UNKNOWN : WRITER_KNOWN);
}

struct finding *judge_add(struct judge *j, const struct rule *r,
			  const struct version_view *written, const char *file,
			  struct span what)
{
	struct finding f = { .rule = r,
			     .skill = j->skill,
			     .written = written->version.number,
			     .file = xstrdup(file) };
	struct buf name = { 0 };
	struct digest hash;

	buf_addf(&name, "%s%c%lld%c", r->name, 0, (long long)j->skill->skill,
		 0);
	buf_add(&name, what);
	hash = digest_of(buf_span(&name));
	memcpy(f.id, digest_hex(&hash).s, sizeof(f.id) - 1);
	str_set(&f.writer.harness, written->attribution.writer.harness);
	str_set(&f.writer.session, written->attribution.writer.session);
	buf_release(&name);
	PUSH(j->out->list, f);
	return &j->out->list.v[j->out->list.n - 1];
}

void judge_skip(struct judge *j, const char *file, const char *why)
{
	PUSH(j->out->unexamined,
	     xformat("%s@%lld%s%s: %s", j->skill->name,
		     (long long)j->skill->number, file ? " " : "",
		     file ? file : "", why));
}

static int by_place(const void *pa, const void *pb)
{
	const struct finding *a = pa, *b = pb;

	if (!str_eq(a->file, b->file))
		return strcmp(a->file, b->file);
	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	return a->rule != b->rule ? COMPARE(a->rule, b->rule)
				  : COMPARE(a->written, b->written);
}

void findings_add(struct findings *f, const struct version *v)
{
	struct judge j = { .out = f, .lineage.store = f->store, .skill = v };
	size_t first = f->list.n;

	j.page = judge_page(&j, v->number);
	judge_lines(&j);
	judge_changes(&j);
	if (v->partial)
		judge_skip(&j, NULL, "some of its files are not in the record");
	if (j.lineage.damaged)
		judge_skip(&j, NULL,
			   "its record is damaged; run 'skilltrail verify'");
	if (f->list.n > first)
		qsort(f->list.v + first, f->list.n - first, sizeof(*f->list.v),
		      by_place);
	lineage_release(&j.lineage);
}

void finding_release(struct finding *f)
{
	writer_release(&f->writer);
	free(f->file);
	free(f->text);
	free(f->detail);
	free(f->origin.locator);
	free(f->origin.via);
}

void findings_release(struct findings *f)
{
	EACH (it, f->list)
		finding_release(it);
	free(f->list.v);
	strings_release(&f->unexamined);
}
