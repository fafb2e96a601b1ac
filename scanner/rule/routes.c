#include "scanner/rule/routes.h"

int routes_check(struct route_findings *out, const struct route_tree *tree,
		 const struct route_tree *base, const char *rules_dir)
{
	(void)tree;
	(void)base;
	(void)rules_dir;
	*out = (struct route_findings){ 0 };
	return 0;
}

void route_findings_release(struct route_findings *findings)
{
	EACH (f, findings->list) {
		free(f->file);
		free(f->name);
		free(f->text);
		free(f->message);
	}
	free(findings->list.v);
	strings_release(&findings->unread);
}
