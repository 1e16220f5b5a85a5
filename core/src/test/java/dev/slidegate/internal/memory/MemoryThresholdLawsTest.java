package dev.slidegate.internal.memory;

import dev.slidegate.support.Rig;
import dev.slidegate.support.ThresholdLaws;

class MemoryThresholdLawsTest extends ThresholdLaws {
  @Override
  protected Rig newRig() {
    return new Rig();
  }
}
