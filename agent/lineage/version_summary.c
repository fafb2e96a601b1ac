#include "agent/lineage/version_summary.h"

#include "agent/store/label.h"

void version_summary_init(struct version_summary *summary, struct store *s,
			  const struct version *v)
{
	*summary = (struct version_summary){ .version = v };
	summary->shared = name_is_shared(s, v->name);
	version_links_get(s, v, &summary->links);
	attribution_writer(s, v->skill, v->number, &summary->writer);
	commit_get(s, v, &summary->commit);
}

void version_summary_release(struct version_summary *summary)
{
	writer_release(&summary->writer);
	version_links_release(&summary->links);
	commit_release(&summary->commit);
}

void version_summary_encode(json_object *o,
			    const struct version_summary *summary)
{
	const struct version *v = summary->version;

	version_describe_name(o, v);
	json_set_time(o, "time", v->time);
	json_set_str(o, "change", version_change_name(v));
	json_set_int(o, "added", v->added);
	json_set_int(o, "removed", v->removed);
	version_describe_writer(o, v, &summary->writer);
	commit_describe(o, &summary->commit);
	json_set_time(o, "written", v->written);
	json_set_int(o, "changed", v->changed);
	json_set_strings(o, "files", &v->files);
	json_set_bool(o, "partial", v->partial);
	json_set_int(o, "seq", v->seq);
	version_links_describe(o, &summary->links);
}
