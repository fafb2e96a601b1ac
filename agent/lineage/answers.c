#include "agent/lineage/answers.h"

void answer_version(json_object *o, const struct version *v,
		    const struct writer *w)
{
	json_object *files;

	version_describe_name(o, v);
	json_set_time(o, "time", v->time);
	json_set_str(o, "change", change_name(v->change));
	json_set_int(o, "added", v->added);
	json_set_int(o, "removed", v->removed);
	version_describe_writer(o, v, w);
	json_set_time(o, "written", v->written);
	json_set_int(o, "changed", v->changed);
	files = json_set_array(o, "files");
	EACH (file, v->files)
		json_add(files, json_string(span_of(*file)));
	json_set_bool(o, "partial", v->partial);
	json_set_int(o, "seq", v->seq);
}
