package dev.slidegate.internal.memory;

import dev.slidegate.support.Rig;
import dev.slidegate.support.StoreLaws;

class MemoryStoreLawsTest extends StoreLaws {
  @Override
  protected Rig newRig() {
    return new Rig();
  }

  @Override
  protected long tickNanos() {
    return 1;
  }

  @Override
  protected int seeds() {
    return 100;
  }
}
