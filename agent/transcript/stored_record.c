#include "agent/transcript/stored_record.h"

#include "agent/store/transcript.h"
#include "agent/transcript/reread.h"
#include "scanner/base/dirs.h"
#include "scanner/base/error.h"

void stored_record_read(struct store *s, struct profiles *profiles,
			struct transcript_position at, struct strings *texts)
{
	char *path = transcript_path(s, at.transcript);
	char *harness = transcript_harness(s, at.transcript);
	const struct profile *profile;

	if (path && !profiles->n) {
		char *dir = dirs_rules();

		if (profiles_load(profiles, dir) < 0)
			error_log();
		free(dir);
	}
	if (path && (profile = profile_named(profiles, harness)))
		reread_record(profile, path, at.offset, texts);
	free(harness);
	free(path);
}
