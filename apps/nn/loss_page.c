#include "nn/loss_page.h"

#include "common/html.h"
#include "common/svg.h"

#include <inttypes.h>
#include <math.h>

/* More points than this would merge into a line anyway. */
enum { MOST_POINTS = 100 };

static short_text spell_epoch(double value) {
    short_text spelled = {""};
    if (value == floor(value))
        snprintf(spelled.text, sizeof spelled.text, "%.0f", value);
    return spelled;
}

static double loss_of(epoch_losses losses, bool validation) {
    return validation ? losses.validation : losses.training;
}

/* A logarithmic axis has no place for a loss of 0. */
static void draw_curve(const plot *plot, const plssvm_nn_report *report, const epoch_losses *losses,
                       bool validation) {
    for (int64_t epoch = 1; epoch <= report->epochs; epoch++) {
        const double loss = loss_of(losses[epoch - 1], validation);
        const double next = epoch < report->epochs ? loss_of(losses[epoch], validation) : NAN;
        char note[64];
        snprintf(note, sizeof note, "epoch %" PRId64 ": %.4g", epoch, loss);
        if (isnormal(loss) && isnormal(next))
            plot_segment(plot, (double)epoch, loss, (double)epoch + 1, next, colour_of(validation),
                         false);
        if (isnormal(loss) && (report->epochs <= MOST_POINTS || epoch == report->best_epoch))
            plot_point(plot, (double)epoch, loss, colour_of(validation),
                       epoch != report->best_epoch, note);
    }
}

static void draw_losses(FILE *out, const plssvm_nn_report *report, const epoch_losses *losses) {
    plot plot = {out,
                 {"epoch", spell_epoch, 1, (double)report->epochs, .linear = true},
                 {"mean loss", .spell = spell_tick}};
    for (int64_t i = 0; i < 2 * report->epochs; i++)
        if (isnormal(loss_of(losses[i / 2], i % 2)))
            axis_include(&plot.y, loss_of(losses[i / 2], i % 2));
    if (plot.y.high == 0) {
        fputs("<p>The loss is 0 throughout.</p>", out);
        return;
    }
    plot_begin(&plot, "losses by epoch");
    if (report->best_epoch > 0)
        plot_range(&plot, (double)report->best_epoch, plot.y.low, plot.y.high, "currentColor");
    draw_curve(&plot, report, losses, false);
    draw_curve(&plot, report, losses, true);
    svg_end(out);
    fputs("<p class=\"note\">", out);
    html_swatch(out, colour_of(0));
    fputs("training ", out);
    if (!isnan(losses->validation)) {
        html_swatch(out, colour_of(1));
        fputs("validation", out);
    }
    fputs("</p>", out);
}

static void print_layers(FILE *out, const plssvm_nn *network) {
    fputs("<div class=\"scroll\"><table>\n<tr><th "
          "class=\"text\">Layer</th><th>Outputs</th><th>Parameters</th></tr>\n",
          out);
    const plssvm_nn_layer_info *layer;
    for (int64_t index = 0; (layer = plssvm_nn_describe_layer(network, index)); index++) {
        fprintf(out, "<tr><td class=\"text\">%" PRId64 " %s%s", index + 1,
                plssvm_nn_kind_name(layer->kind), layer->name[0] ? ", " : "");
        print_escaped(out, layer->name);
        fprintf(out, "%s</td><td>", layer->frozen ? " (frozen)" : "");
        if (layer->height > 0)
            fprintf(out, "%" PRId64 "x%" PRId64 "x", layer->height, layer->width);
        fprintf(out, "%" PRId64 "%s</td><td>%" PRId64 "</td></tr>\n",
                layer->outputs / (layer->height > 0 ? layer->height * layer->width : 1),
                layer->gives_sequences ? " a step" : "", layer->parameters);
    }
    fputs("</table></div>", out);
}

void print_loss_page(FILE *out, const char *data_name, const plssvm_nn *network,
                     const epoch_losses *losses) {
    const plssvm_nn_report *report = plssvm_nn_last_report(network);
    html_begin(out, "nn-train");
    html_element(out, "p class=\"note\"", data_name);
    fprintf(out,
            "<h2>Epoch %" PRId64 " of %" PRId64
            " kept</h2>\n<div class=\"cards\">\n<figure><figcaption>Losses</figcaption>\n",
            report->best_epoch, report->epochs);
    draw_losses(out, report, losses);
    fputs("</figure>\n<figure><figcaption>Layers</figcaption>\n", out);
    print_layers(out, network);
    fputs("</figure>\n</div>\n", out);
    html_end(out);
}
