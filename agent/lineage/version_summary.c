#include "agent/lineage/version_summary.h"

#include "agent/store/label.h"

void version_summary_init(struct version_summary *summary, struct store *s,
			  const struct tenures *tenures,
			  const struct version *v)
{
	const struct pack *pack = pack_of(tenures, v->skill, v->number);

	*summary = (struct version_summary){ .version = v };
	str_set(&summary->pack, pack ? pack->name : NULL);
	str_set(&summary->origin, pack ? pack_origin(pack) : NULL);
	str_set(&summary->replaced,
		pack_replaced(tenures, v->skill, v->number));
	attribution_brought_by(s, v->skill, v->number, &summary->brought_by);
	summary->shared = name_is_shared(s, v->name);
	version_links_get(s, v, &summary->links);
	attribution_writer(s, v->skill, v->number, &summary->writer);
	commit_get(s, v, &summary->commit);
}

void version_summary_release(struct version_summary *summary)
{
	writer_release(&summary->writer);
	writer_release(&summary->brought_by);
	free(summary->pack);
	free(summary->origin);
	free(summary->replaced);
	version_links_release(&summary->links);
	commit_release(&summary->commit);
}

const char *version_summary_change(const struct version_summary *summary)
{
	return summary->replaced ? "replaced"
				 : version_change_name(summary->version);
}

void brought_by_describe(json_object *o, const struct writer *w)
{
	if (w && w->harness)
		writer_encode(json_set_object(o, "brought_by"), w);
	else
		json_set(o, "brought_by", NULL);
}

void version_summary_encode(json_object *o,
			    const struct version_summary *summary)
{
	const struct version *v = summary->version;

	version_describe_name(o, v);
	json_set_time(o, "time", v->time);
	json_set_str(o, "change", version_summary_change(summary));
	json_set_int(o, "added", v->added);
	json_set_int(o, "removed", v->removed);
	version_describe_writer(o, v, &summary->writer);
	brought_by_describe(o, &summary->brought_by);
	commit_describe(o, &summary->commit);
	json_set_str(o, "pack", summary->pack);
	if (summary->replaced)
		json_set_str(json_set_object(o, "replaced"), "source",
			     *summary->replaced ? summary->replaced : NULL);
	json_set_int(o, "previous", v->previous);
	json_set_time(o, "written", v->written);
	json_set_int(o, "changed", v->changed);
	json_set_strings(o, "files", &v->files);
	json_set_bool(o, "partial", v->partial);
	json_set_int(o, "seq", v->seq);
	version_links_describe(o, &summary->links);
}
