package dev.slidegate.internal.memory;

import dev.slidegate.support.MeteredLaws;
import dev.slidegate.support.Rig;

class MemoryMeteredLawsTest extends MeteredLaws {
  @Override
  protected Rig newRig() {
    return new Rig();
  }

  @Override
  protected int seeds() {
    return 60;
  }
}
