package execmem

import "sync/atomic"

// synchronizeEachCall makes [Call] run an ISB, where the system cannot have every core run one after a write.
var synchronizeEachCall atomic.Bool
