package dev.slidegate.internal.memory;

import dev.slidegate.support.KeyLimitLaws;
import dev.slidegate.support.Rig;

class MemoryKeyLimitLawsTest extends KeyLimitLaws {
  @Override
  protected Rig newRig() {
    return new Rig();
  }

  @Override
  protected int seeds() {
    return 60;
  }
}
