package dev.slidegate.replay.figures;

import com.carrotsearch.hppc.ObjectIntHashMap;
import java.util.ArrayList;
import java.util.List;

/** Numbers keys from 0, so that each text is held once and figures fit into arrays. */
public final class Keys {
  private final ObjectIntHashMap<String> ids = new ObjectIntHashMap<>();
  private final List<String> texts = new ArrayList<>();

  int id(String key) {
    int slot = ids.indexOf(key);
    if (ids.indexExists(slot)) {
      return ids.indexGet(slot);
    }
    ids.indexInsert(slot, key, texts.size());
    texts.add(key);
    return texts.size() - 1;
  }

  String text(int id) {
    return texts.get(id);
  }
}
