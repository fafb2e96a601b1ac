#include "agent/cli/input.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/store/signer.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

int input_bytes(const char *file, struct buf *out, size_t max)
{
	int fd = str_eq(file, "-") ? dup(STDIN_FILENO)
				   : open(file, O_RDONLY | O_CLOEXEC);
	int rc = 0;

	if (fd < 0 || file_read_fd(fd, out, max) < 0)
		rc = error_errno("cannot read '%s'", file);
	file_close(fd);
	return rc;
}

int input_text(const char *file, struct buf *out, size_t max)
{
	struct buf bytes = { 0 };
	int rc = input_bytes(file, &bytes, max);
	struct span text = buf_span(&bytes);

	if (rc == 0 && (rc = utf8_require(&text, file)) == 0)
		buf_add(out, text);
	buf_release(&bytes);
	return rc;
}

const char *input_keys(struct invocation *in, struct public_keys *keys)
{
	struct store *s;

	if (flag(in, "key"))
		return public_keys_read(keys, flag(in, "key")) < 0 ? NULL
								   : "given";
	EACH (key, in->settings.public_keys)
		PUSH(*keys, *key);
	if (keys->n)
		return "pinned";
	s = in->store ? in->store : store_open_reader(in->settings.state_dir);
	if (!s)
		return NULL;
	signer_history(s, keys);
	if (s != in->store)
		store_close(s);
	return "own";
}
