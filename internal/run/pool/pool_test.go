package pool

import "testing"

func TestEachClassHasOneSize(t *testing.T) {
	sizes := map[int]int{}
	for n := 0; n < 1<<30; n += 1 + n/100 {
		class, size := classOf(n)
		if again, _ := classOf(size); size < n || size > max(smallest, n+n/stepsPerDouble) || again != class || sizes[class] != 0 && sizes[class] != size {
			t.Fatalf("%d bytes are in class %d, of %d bytes", n, class, size)
		}
		sizes[class] = size
	}
}
