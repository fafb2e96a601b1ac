/* Gives files to the target that FUZZ_TARGET names, with no need of clang. */
#include "scanner/base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 1; i < argc; i++) {
		struct buf bytes = { 0 };
		uint8_t *exact;

		puts(argv[i]);
		fflush(stdout);
		REQUIRE(file_read(argv[i], &bytes, 16 * MIB) == 0);
		/* An exact fit shows a sanitizer any read past the end. */
		exact = xmalloc(bytes.n);
		memcpy(exact, buf_str(&bytes), bytes.n);
		LLVMFuzzerTestOneInput(exact, bytes.n);
		free(exact);
		buf_release(&bytes);
	}
	return 0;
}
