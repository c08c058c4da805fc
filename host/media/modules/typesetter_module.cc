#include <pango/pangoft2.h>

#include <memory>
#include <mutex>

#include "host/media/modules/typesetter.h"

namespace {

constexpr double kCapitalsPerEm = 0.729;  // of DejaVu Sans
constexpr int kLongestLineInCapitals = 200;

PangoLayout* new_layout() {
  PangoLayout* layout = pango_layout_new(pango_font_map_create_context(pango_ft2_font_map_new()));
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_auto_dir(layout, FALSE);  // or a line in Arabic would be set at the far right
  return layout;
}

ocelli::Lettering typeset(const std::string& text, int height) {
  // All threads share one layout, and so one cache of fonts and glyphs.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static PangoLayout* const layout = new_layout();

  // Pango takes each character that this family lacks from another font.
  const std::shared_ptr<PangoFontDescription> font(
      pango_font_description_from_string("DejaVu Sans"), pango_font_description_free);
  pango_font_description_set_absolute_size(font.get(), height / kCapitalsPerEm * PANGO_SCALE);
  pango_layout_set_font_description(layout, font.get());
  pango_layout_set_width(layout, kLongestLineInCapitals * height * PANGO_SCALE);
  const std::shared_ptr<char> valid(g_utf8_make_valid(text.c_str(), -1), g_free);
  pango_layout_set_text(layout, valid.get(), -1);

  ocelli::Lettering line;
  pango_layout_get_pixel_size(layout, &line.width, &line.height);
  line.baseline = PANGO_PIXELS(pango_layout_get_baseline(layout));
  line.ink.resize(static_cast<size_t>(line.width) * line.height);
  FT_Bitmap bitmap{};
  bitmap.rows = line.height;
  bitmap.width = bitmap.pitch = line.width;
  bitmap.buffer = line.ink.data();
  bitmap.num_grays = 256;
  bitmap.pixel_mode = FT_PIXEL_MODE_GRAY;
  pango_ft2_render_layout(&bitmap, layout, 0, 0);
  return line;
}

}  // namespace

extern "C" ocelli::Typeset* const ocelli_typeset = typeset;
